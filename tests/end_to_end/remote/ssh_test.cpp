// `kreel record --ssh`, against an OpenSSH server of the test's own on loopback.
#include <arpa/inet.h>
#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "format/base/file.h"
#include "support/json.h"
#include "support/numbered_events.h"

namespace kreel::test {
namespace {

using testing::HasSubstr;

constexpr const char* kServer = "/usr/sbin/sshd";
constexpr const char* kRemoteEvent = "syscalls:sys_enter_splice";

int free_port() {
  const UniqueFd probe(socket(AF_INET, SOCK_STREAM, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(probe.get(), generic, size) != 0 || getsockname(probe.get(), generic, &size) != 0) return 0;
  return ntohs(address.sin_port);
}

bool exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

bool has_ended(pid_t pid) {
  const auto stat = try_read_file("/proc/" + std::to_string(pid) + "/stat");
  return !stat || stat->find(") Z ") != std::string::npos;
}

class Ssh : public testing::Test {
 protected:
  void SetUp() override {
    if (geteuid() != 0) GTEST_SKIP() << "recording needs root";
    if (!exists(kServer)) GTEST_SKIP() << "openssh-server is not installed";
    ASSERT_EQ(
        shell("cd " + folder.path() + " && mkdir remote bin && mkdir -p /run/sshd && for key in host user; " +
              "do ssh-keygen -qt ed25519 -N '' -f $key; done")
            .status,
        0);
    const std::string port = std::to_string(free_port());
    write_file(folder / "sshd_config", "ListenAddress 127.0.0.1:" + port + "\nHostKey " + (folder / "host") +
                                           "\nAuthorizedKeysFile " + (folder / "user.pub") +
                                           "\nStrictModes no\nPidFile none\nPasswordAuthentication no\n"
                                           "KbdInteractiveAuthentication no\nSetEnv HOME=" +
                                           (folder / "remote") + " PATH=" + (folder / "bin") +
                                           ":/usr/bin:/bin\n");
    write_file(folder / "known", "[127.0.0.1]:" + port + " " + read_file(folder / "host.pub"));
    write_file(folder / "config", "Host there\nHostName 127.0.0.1\nPort " + port + "\nBatchMode yes\n" +
                                      "IdentitiesOnly yes\nIdentityAgent none\nIdentityFile " +
                                      (folder / "user") + "\nUserKnownHostsFile " + (folder / "known") +
                                      "\n");
    install("kreel-record", "cd; echo $$ >../pid; exec " + program_path("kreel-record") + " \"$@\"");
    server.emplace(Arguments{kServer, "-D", "-e", "-f", folder / "sshd_config"});
    ASSERT_TRUE(eventually([&] { return server->err().find("listening") != std::string::npos; }))
        << server->err();
  }

  // Puts a script on the remote PATH.
  void install(const std::string& name, const std::string& script) const {
    write_file(folder / ("bin/" + name), "#!/bin/sh\n" + script + "\n");
    chmod((folder / ("bin/" + name)).c_str(), 0700);
  }

  // In a process group of its own, as a shell would start it.
  Arguments command(const Arguments& more) const {
    Arguments all{"setsid",
                  program_path("kreel"),
                  "record",
                  "--ssh",
                  "there",
                  "--ssh-command",
                  "ssh -F " + (folder / "config"),
                  "-e",
                  kRemoteEvent,
                  "--flush",
                  "100ms",
                  "-o",
                  trace,
                  "--ready-file",
                  folder / "ready"};
    all.insert(all.end(), more.begin(), more.end());
    return all;
  }

  // Records a command that runs until it is stopped, and waits until its events are here.
  std::unique_ptr<Process> start() {
    auto local = std::make_unique<Process>(command({"--", workload_path("numbered_calls"), "100000", "1"}));
    EXPECT_TRUE(eventually([&] { return exists(folder / "ready") && held().count > 0; })) << local->err();
    remote_pid = std::stoi(read_file(folder / "pid"));
    return local;
  }

  NumberedEvents held() const { return read_numbered_events(trace, "len"); }

  TempDir folder;
  std::string trace = folder / "t.kreel";
  std::optional<Process> server;
  pid_t remote_pid = 0;
};

TEST_F(Ssh, TheTraceArrivesWholeWithTheCommandsStatusAndNothingIsLeftThere) {
  write_file(trace, "older");
  const Outcome outcome =
      run(command({"--", "sh", "-c", workload_path("numbered_calls") + " 5000 100; cat; exit 7"}));
  EXPECT_EQ(outcome.status, 7) << outcome.err;
  EXPECT_EQ(held().count, 5000U);
  EXPECT_TRUE(held().status.complete);
  EXPECT_EQ(read_file(trace + ".old"), "older");
  EXPECT_EQ(shell("ls -A " + (folder / "remote")).out, "");
}

TEST_F(Ssh, ArgumentsReachTheCommandAsTyped) {
  const Arguments words{"a b", "it's", "$(echo x)",  "`echo x`;", "\\",   "!!",
                        "*",   "",     "two\nlines", "-o",        "--ssh"};
  Arguments more{"-q", "--", "printf", "[%s]"};
  std::string expected;
  for (const std::string& word : words) {
    more.push_back(word);
    expected += "[" + word + "]";
  }
  EXPECT_EQ(run(command(more)).err, expected);
}

TEST_F(Ssh, CtrlCFinishesTheTraceAndEndsBothSides) {
  const auto local = start();
  kill(-local->pid(), SIGINT);
  const Outcome outcome = local->wait();
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_TRUE(held().status.complete);
  EXPECT_TRUE(has_ended(remote_pid));
}

TEST_F(Ssh, TheDeathOfThisSideStopsTheRemoteRecorder) {
  for (const bool with_ssh : {false, true}) {
    unlink((folder / "ready").c_str());
    const auto local = start();
    kill(with_ssh ? -local->pid() : local->pid(), SIGKILL);
    EXPECT_TRUE(eventually([&] { return has_ended(remote_pid); }));
    EXPECT_EQ(held().first, 1U);
  }
}

TEST_F(Ssh, TheDeathOfTheRemoteRecorderIsAnErrorAndWhatCameIsKept) {
  const auto local = start();
  const std::string pid = std::to_string(remote_pid);
  const pid_t orphan = std::stoi(read_file("/proc/" + pid + "/task/" + pid + "/children"));
  kill(remote_pid, SIGKILL);
  const Outcome outcome = local->wait();
  // This side did not wait for the command, which holds the connection open.
  EXPECT_FALSE(has_ended(orphan));
  kill(orphan, SIGKILL);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("lacks its end"));
  EXPECT_EQ(held().first, 1U);
}

TEST_F(Ssh, AFailedStartLeavesTheExistingTraceAlone) {
  write_file(trace, "older");
  const std::vector<std::tuple<Arguments, int, std::string>> cases{
      {{"--ssh-option", "PubkeyAuthentication=no"}, 1, "as ssh failed"},
      {{"--remote-recorder", "no such; recorder"}, 1, "copy kreel-record there"},
      {{"--ssh-command", folder / "no-ssh"}, 1, "cannot run"},
      {{"--no-such-option"}, 2, "unknown option"},
      {{"--flight"}, 2, "with --ssh"},
      {{"--output-dir", "traces"}, 2, "with --ssh"},
      {{"--ssh", "-v"}, 2, "is not a host"},
      {{"--ssh="}, 2, "is not a host"}};
  for (const auto& [arguments, status, message] : cases) {
    const Outcome outcome = run(command(arguments));
    EXPECT_EQ(outcome.status, status) << arguments[0];
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_EQ(shell("cat " + trace + "*").out, "older");
  }
}

TEST_F(Ssh, SudoIsAskedNotToPromptAndAGreetingIsPassedOver) {
  install("sudo", "echo Welcome; echo \"$1 $2\" >&2; shift 2; exec \"$@\"");
  const Outcome outcome =
      run(command({"--sudo", "-qgo", trace, workload_path("numbered_calls"), "10", "10"}));
  EXPECT_EQ(outcome.err, "-n --\n");
  EXPECT_EQ(held().count, 10U);
}

TEST_F(Ssh, TheRingIsKeptOnThisSide) {
  const Outcome outcome =
      run(command({"--max-size", "128K", "--", workload_path("numbered_calls"), "20000", "100"}));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_LE(read_file(trace).size(), 128U << 10);
  EXPECT_EQ(held().last, 20000U);
  EXPECT_GT(held().count, (64U << 10) / 45);
}

TEST_F(Ssh, TheTraceCanGoOnIntoAPipe) {
  std::string line;
  for (const std::string& word : command({"-o", "-", "--", workload_path("numbered_calls"), "10", "10"}))
    line += "'" + word + "' ";
  EXPECT_EQ(Json::parse(shell(line + "| kreel info --json -").out)["events"], 10);
}

}  // namespace
}  // namespace kreel::test
