// Every method has one row here. The table is explicit because static linking would drop objects
// that register themselves.
#include "method.hpp"
#include "util.hpp"

namespace fewhue {

Method auto_method();

namespace {

const std::vector<Method>& table() {
  static const std::vector<Method> rows = {
      auto_method(),
  };
  return rows;
}

}  // namespace

const Method& find_method(const std::string& name) {
  std::string names;
  for (const Method& method : table()) {
    if (method.info.name == name) return method;
    names += (names.empty() ? "" : ", ") + method.info.name;
  }
  reject("method must be one of " + names + ", not '" + name + "'");
}

std::vector<MethodInfo> methods() {
  std::vector<MethodInfo> infos;
  for (const Method& method : table()) infos.push_back(method.info);
  return infos;
}

}  // namespace fewhue
