#include "platform/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "platform/environment.h"
#include "platform/posix/system.h"

namespace pipelint::platform {
namespace {

void open_pipe(File& reader, File& writer) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw std::system_error(last_error(), "cannot open a pipe");
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  reader = File(ends[0]);
  writer = File(ends[1]);
}

void drain(File& from, std::string& into) {
  if (!from.read_some(into)) from.close();
}

}  // namespace

struct Process::Child {
  pid_t id = -1;
  File errors;
  std::string error_text;
};

Process::Process(const std::vector<std::string>& arguments, const std::vector<std::string_view>& unset)
    : child_(std::make_unique<Child>()) {
  std::array<File, 3> theirs;
  open_pipe(theirs[0], input_);
  open_pipe(output_, theirs[1]);
  open_pipe(child_->errors, theirs[2]);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream = 0; stream < 3; ++stream)
    posix_spawn_file_actions_adddup2(&actions, descriptor_of(theirs[stream]), stream);
  std::vector<char*> words(arguments.size() + 1);
  for (size_t i = 0; i < arguments.size(); ++i) words[i] = const_cast<char*>(arguments[i].c_str());
  std::vector<char*> variables;
  for (const std::string_view variable : environment()) {
    const std::string_view name = variable.substr(0, variable.find('='));
    if (!variable.empty() && std::find(unset.begin(), unset.end(), name) == unset.end())
      variables.push_back(const_cast<char*>(&variable.front()));
  }
  variables.push_back(nullptr);
  const int error = posix_spawnp(&child_->id, words[0], &actions, nullptr, words.data(), variables.data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot run " + arguments[0]);
}

Process::~Process() {
  if (child_) finish();
}

// Both streams are read, so that the child never blocks on a full pipe.
bool Process::read_more() {
  if (!output_ && !child_->errors) return false;
  std::array<pollfd, 2> streams{
      {{descriptor_of(output_), POLLIN, 0}, {descriptor_of(child_->errors), POLLIN, 0}}};
  poll(streams.data(), streams.size(), -1);
  if (streams[0].revents != 0) drain(output_, unread_);
  if (streams[1].revents != 0) drain(child_->errors, child_->error_text);
  return true;
}

Process::Result Process::wait_for_exit() {
  const std::unique_ptr<Child> child = std::move(child_);
  int status = -1;
  while (waitpid(child->id, &status, 0) < 0 && errno == EINTR) {
  }
  return {.succeeded = status == 0, .errors = std::move(child->error_text)};
}

}  // namespace pipelint::platform
