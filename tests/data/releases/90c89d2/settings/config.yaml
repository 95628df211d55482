Version: 1
Profiles:
  temporary:
    LogTopic: "other-topic"
    CodeBucket: "other-code"
  default:
    LogTopic: "ml_task-history-logs"
    CodeBucket: "ml-task-code"
