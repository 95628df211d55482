// Which host each service gets. Nothing here makes a request.

#include "backends/volc/backend.hpp"
#include "config/profile.hpp"
#include "tests/support/documents.hpp"
#include "tests/support/user.hpp"

namespace ml_task::volc {
namespace {

/// Returns the hosts of the API, the identity service, the logs and the objects.
std::string four_hosts(const Connection& to) {
  return join({to.api.authority, to.identity_service.authority, to.log_service.authority,
               to.object_service.authority},
              " ");
}

std::string hosts_of_default_profile(const test::User& user) {
  Diagnostics warnings;
  const Profile profile = load_profile(std::nullopt, user.environment, warnings);
  return four_hosts(connection_to(profile.endpoint, profile.region, {}, profile.hosts,
                                  profile.cloud.value_or(Cloud::Volcengine)));
}

}  // namespace

TEST_CASE("volc: the usual hosts follow from the cloud and the region") {
  struct Row {
    Cloud cloud;
    std::string region;
    bool is_private;
    std::string hosts;
  };
  for (const Row& row : std::vector<Row>{
           {Cloud::Volcengine, "ap-southeast-1", false,
            "open.volcengineapi.com sts.volcengineapi.com tls-ap-southeast-1.volces.com "
            "tos-ap-southeast-1.volces.com"},
           {Cloud::Volcengine, "cn-beijing", true,
            "open.volcengineapi.com sts.volcengineapi.com tls-cn-beijing.ivolces.com "
            "tos-cn-beijing.ivolces.com"},
           {Cloud::BytePlus, "ap-southeast-1", false,
            "open.ap-southeast-1.byteplusapi.com sts.ap-southeast-1.byteplusapi.com "
            "tls-ap-southeast-1.bytepluses.com tos-ap-southeast-1.bytepluses.com"},
           {Cloud::BytePlus, "cn-hongkong", true,
            "ml-platform.cn-hongkong.byteplusapi.com sts.cn-hongkong.byteplusapi.com "
            "tls-cn-hongkong.ibytepluses.com tos-cn-hongkong.ibytepluses.com"},
           {Cloud::BytePlus, "cn-beijing", false,
            "ml-platform.cn-beijing.byteplusapi.com.cn sts.cn-beijing.byteplusapi.com.cn "
            "tls-cn-beijing.bytepluses.com.cn tos-cn-beijing.bytepluses.com.cn"}}) {
    CHECK(four_hosts(connection_to("", row.region, {}, {.is_private = row.is_private},
                                   row.cloud)) == row.hosts);
  }
}

TEST_CASE("volc: a service's own endpoint beats the shared one and a variable beats a file") {
  test::User user;
  const char* const config = ".config/ml_task/config.yaml";
  user.write(".volc/config", "[default]\nregion = r\n[ml_platform]\nprivate = True\n");
  user.environment["VOLCENGINE_ENDPOINT"] = "ambiguous";
  user.write(config, "Profiles: {default: {ApiEndpoint: a, LogEndpoint: l}}");
  CHECK(hosts_of_default_profile(user) == "a sts.volcengineapi.com l tos-r.ivolces.com");
  user.write(config, "Profiles: {default: {Endpoint: e, IdentityEndpoint: i, ObjectEndpoint: o}}");
  CHECK(hosts_of_default_profile(user) == "e i e o");
  user.environment["ML_TASK_ENDPOINT"] = "v";
  CHECK(hosts_of_default_profile(user) == "v v v v");
  user.environment.insert({{"ML_TASK_API_ENDPOINT", "va"}, {"ML_TASK_LOG_ENDPOINT", "vl"}});
  CHECK(hosts_of_default_profile(user) == "va v vl v");
  user.environment.insert({{"ML_TASK_IDENTITY_ENDPOINT", "vi"}, {"ML_TASK_OBJECT_ENDPOINT", "vo"}});
  CHECK(hosts_of_default_profile(user) == "va vi vl vo");
}

TEST_CASE("volc: a profile can name BytePlus and then gets its default region") {
  test::User user;
  user.write(".config/ml_task/config.yaml", "Profiles: {default: {Cloud: BytePlus}}");
  user.write(".volc/config", "[ml_platform]\nprivate = False\n");
  CHECK_HAS(hosts_of_default_profile(user), " tos-ap-southeast-1.bytepluses.com");
  user.environment["ML_TASK_CLOUD"] = "aws";
  CHECK_HAS(test::error_of_kind(ErrorKind::Configuration, [&] { hosts_of_default_profile(user); }),
            "there is no cloud `aws`");
}

TEST_CASE("volc: the bucket goes before object storage's own host unless that is an address") {
  const auto with_objects = [](const std::string& url) {
    return connection_to("gateway.example", "cn-beijing", {}, {.objects = url});
  };
  CHECK(with_objects("").has_bucket_in_path);
  CHECK(with_objects("http://localhost:1").has_bucket_in_path);
  CHECK(with_objects("192.0.2.1:443").has_bucket_in_path);
  const Connection s3 = with_objects("https://tos-s3-cn-beijing.ivolces.com/");
  CHECK_FALSE(s3.has_bucket_in_path);
  CHECK(s3.object_service.authority == "tos-cn-beijing.ivolces.com");
}

}  // namespace ml_task::volc
