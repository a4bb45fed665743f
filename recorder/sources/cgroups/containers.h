// Names containers and pods from a cgroup's path, and from the files that Docker, containerd, CRI-O, Podman
// and the kubelet keep on disk. No daemon is contacted.
#pragma once

#include "format/model/cgroup.h"

namespace kreel::recorder {

// From the path alone: a container is named by the start of its id, and a pod by its uid.
Cgroup cgroup_from_path(std::string_view path);

// Looks for better names. This reads files, so it can hang. `root` is the folder that holds /run and /var;
// only tests set it.
Cgroup cgroup_from_files(std::string_view path, const std::string& root = "");

}  // namespace kreel::recorder
