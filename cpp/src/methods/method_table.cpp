// Every method has one row here. The table is explicit because static linking would drop objects
// that register themselves.
#include "base/util.hpp"
#include "methods/method.hpp"

namespace fewhue {

Method importance_som_method();
Method dekker_som_method();
Method popularity_method();
Method median_cut_method();
Method octree_method();
Method wu_method();
Method adu_method();
Method kmeans_method();
Method sort_means_method();
Method fuzzy_cmeans_method();
Method art2_method();
Method cheng_method();
Method pei_lo_som_method();
Method fs_som_method();
Method tasom_method();

namespace {

const std::vector<Method>& table() {
  // Never destroyed, as another thread may be in a call while the process exits.
  static const auto& rows = *new std::vector<Method>{
      auto_method(),       importance_som_method(), dekker_som_method(),   popularity_method(),
      median_cut_method(), octree_method(),         wu_method(),           adu_method(),
      kmeans_method(),     sort_means_method(),     fuzzy_cmeans_method(), art2_method(),
      cheng_method(),      pei_lo_som_method(),     fs_som_method(),       tasom_method(),
  };
  return rows;
}

const Method& look_up(const std::string& name) {
  std::string names;
  for (const Method& method : table()) {
    if (method.info.name == name) return method;
    names += (names.empty() ? "" : ", ") + method.info.name;
  }
  reject("method must be one of " + names + ", not '" + name + "'");
}

}  // namespace

MethodName::MethodName(std::string_view name) : std::string(name), look_up_(look_up) {}

std::vector<MethodInfo> methods() {
  std::vector<MethodInfo> infos;
  for (const Method& method : table()) infos.emplace_back(method.info).space = method.policy.space;
  return infos;
}

}  // namespace fewhue
