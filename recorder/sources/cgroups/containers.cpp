#include "recorder/sources/cgroups/containers.h"

#include <fmt/core.h>

#include <algorithm>

#include "format/base/strings.h"
#include "recorder/machine/kernel_files.h"
#include "recorder/sources/cgroups/json_strings.h"

namespace kreel::recorder {
namespace {

constexpr std::string_view kHexDigits = "0123456789abcdef";
constexpr size_t kIdLength = 64, kShortIdLength = 12;

// Every runtime puts the id in the path: "docker-ID.scope", "crio-ID", "/kubepods/podUID/ID". A "conmon"
// cgroup holds the container's monitor, and not the container.
std::string_view container_id(std::string_view path) {
  std::string_view id;
  for (size_t start = path.find_first_of(kHexDigits); start < path.size();) {
    const size_t end = std::min(path.find_first_not_of(kHexDigits, start), path.size());
    if (end - start == kIdLength && !path.substr(0, start).ends_with("conmon-"))
      id = path.substr(start, kIdLength);
    start = path.find_first_of(kHexDigits, end);
  }
  return id;
}

// "/kubepods/burstable/podUID", or with systemd "kubepods-burstable-podUID.slice", which has "_" for "-".
std::string pod_uid(std::string_view path) {
  constexpr size_t kShortestUid = 32;
  std::string uid;
  for (size_t at = path.find("kubepods"); (at = path.find("pod", at)) != std::string_view::npos;) {
    const std::string_view rest = path.substr(at += 3);
    const std::string_view found = rest.substr(0, rest.find_first_not_of("0123456789abcdef-_"));
    if (found.size() >= kShortestUid) uid = found;
  }
  std::ranges::replace(uid, '_', '-');
  return uid;
}

struct ContainerNames {
  std::string container, pod, pod_namespace;
};

// An OCI config.json has these among its annotations, and Docker's config.v2.json among its labels.
void read_config(const std::string& file, ContainerNames& names) {
  std::string own_name;
  for_each_json_string(file, [&](size_t depth, std::string_view key, std::string_view text) {
    if (key == "io.kubernetes.cri.container-name" || key == "io.kubernetes.container.name")
      names.container = text;
    if (key == "io.kubernetes.cri.sandbox-name" || key == "io.kubernetes.pod.name") names.pod = text;
    if (key == "io.kubernetes.cri.sandbox-namespace" || key == "io.kubernetes.pod.namespace")
      names.pod_namespace = text;
    if (key == "io.kubernetes.cri.container-type" && text == "sandbox") own_name = "POD";
    if (key == "nerdctl/name" || (key == "Name" && depth == 1))
      own_name = text.substr(text.starts_with('/') ? 1 : 0);
  });
  if (names.container.empty()) names.container = own_name;
}

// Podman lists all its containers in one file: [{"id": "...", "names": ["web"], ...}, ...].
void read_container_list(const std::string& file, std::string_view id, ContainerNames& names) {
  bool is_wanted = false;
  for_each_json_string(file, [&](size_t /*depth*/, std::string_view key, std::string_view text) {
    if (key == "id") is_wanted = text == id;
    if (key == "names" && std::exchange(is_wanted, false)) names.container = text;
  });
}

ContainerNames find_container(std::string_view id, const std::string& root) {
  std::vector<std::string> configs{fmt::format("{}/var/lib/docker/containers/{}/config.v2.json", root, id)};
  for (const char* state : {"/run/containerd", "/run/k3s/containerd"}) {
    const std::string tasks = root + state + "/io.containerd.runtime.v2.task";
    for (const std::string& space : list_folder(tasks))
      configs.push_back(fmt::format("{}/{}/{}/config.json", tasks, space, id));
  }
  for (const char* storage : {"/run", "/var/lib"})
    configs.push_back(
        fmt::format("{}{}/containers/storage/overlay-containers/{}/userdata/config.json", root, storage, id));
  ContainerNames names;
  for (const std::string& file : configs) {
    if (names.container.empty()) read_config(file, names);
  }
  for (const char* list : {"containers.json", "volatile-containers.json"}) {
    if (names.container.empty())
      read_container_list(root + "/var/lib/containers/storage/overlay-containers/" + list, id, names);
  }
  return names;
}

// The kubelet keeps a folder of logs for each pod, named NAMESPACE_NAME_UID.
void find_pod(const std::string& uid, const std::string& root, ContainerNames& names) {
  for (const std::string& folder : list_folder(root + "/var/log/pods")) {
    const std::vector<std::string_view> parts = split(folder, '_');
    if (parts.size() != 3 || parts[2] != uid) continue;
    names.pod_namespace = parts[0];
    names.pod = parts[1];
  }
}

}  // namespace

Cgroup cgroup_from_path(std::string_view path) {
  return {path, container_id(path).substr(0, kShortIdLength), pod_uid(path)};
}

Cgroup cgroup_from_files(std::string_view path, const std::string& root) {
  const Cgroup plain = cgroup_from_path(path);
  ContainerNames names =
      plain.container().empty() ? ContainerNames{} : find_container(container_id(path), root);
  if (names.pod.empty() && !plain.pod().empty()) find_pod(plain.pod(), root, names);
  if (!names.pod.empty() && !names.pod_namespace.empty()) names.pod = names.pod_namespace + "/" + names.pod;
  return {path, names.container.empty() ? plain.container() : names.container,
          names.pod.empty() ? plain.pod() : names.pod};
}

}  // namespace kreel::recorder
