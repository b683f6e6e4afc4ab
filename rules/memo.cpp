#include "rules/memo.h"

namespace pipelint::rules {

void Memo::follow(const Memo* before) {
  before_ = before;
  if (before != nullptr) found_.reserve(before->found_.size());
}

void Memo::check(Hash stamp, Fixes fixes, Findings& findings, const std::function<void()>& check) {
  if (stamp == 0) return check();
  std::shared_ptr<const Findings>& kept = found_[stamp];
  if (before_ != nullptr) {
    const auto earlier = before_->found_.find(stamp);
    if (earlier != before_->found_.end() && (!earlier->second || fixes == Fixes::Unwanted)) {
      kept = earlier->second;
      if (kept) findings.insert(findings.end(), kept->begin(), kept->end());
      return;
    }
  }
  const auto known = std::ssize(findings);
  check();
  Findings fresh(findings.begin() + known, findings.end());
  for (Finding& finding : fresh) finding.fix.reset();
  if (!fresh.empty()) kept = std::make_shared<const Findings>(std::move(fresh));
}

}  // namespace pipelint::rules
