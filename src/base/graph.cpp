#include "base/graph.h"

#include <algorithm>
#include <cstdint>

namespace pipelint {
namespace {

constexpr size_t kNoNode = SIZE_MAX;

// Tarjan's strongly connected components, without recursion. Each is named by one of its vertices.
std::vector<size_t> find_components(const Edges& edges) {
  std::vector<size_t> component(edges.size(), kNoNode);
  std::vector<size_t> order(edges.size(), kNoNode);
  std::vector<size_t> lowest(edges.size());
  std::vector<size_t> open;
  std::vector<std::pair<size_t, size_t>> path;  // a vertex, and how many of its edges have been followed
  size_t visited = 0;
  const auto enter = [&](size_t vertex) {
    order[vertex] = lowest[vertex] = visited++;
    open.push_back(vertex);
    path.emplace_back(vertex, 0);
  };
  for (size_t root = 0; root < edges.size(); ++root) {
    if (order[root] == kNoNode) enter(root);
    while (!path.empty()) {
      const size_t vertex = path.back().first;
      if (path.back().second < edges[vertex].size()) {
        const size_t next = edges[vertex][path.back().second++];
        if (order[next] == kNoNode) {
          enter(next);
        } else if (component[next] == kNoNode) {
          lowest[vertex] = std::min(lowest[vertex], order[next]);
        }
        continue;
      }
      path.pop_back();
      if (!path.empty()) lowest[path.back().first] = std::min(lowest[path.back().first], lowest[vertex]);
      for (; lowest[vertex] == order[vertex] && component[vertex] == kNoNode; open.pop_back()) {
        component[open.back()] = vertex;
      }
    }
  }
  return component;
}

// Empty when there is none. `came_from` is shared, since no two searches enter the same component.
std::vector<size_t> shortest_cycle(const Edges& edges, const std::vector<size_t>& component, size_t start,
                                   std::vector<size_t>& came_from) {
  std::vector<size_t> queue{start};
  for (size_t at = 0; at < queue.size(); ++at) {
    for (const size_t next : edges[queue[at]]) {
      if (next == start) {
        std::vector<size_t> cycle{queue[at]};
        while (cycle.back() != start) cycle.push_back(came_from[cycle.back()]);
        return {cycle.rbegin(), cycle.rend()};
      }
      if (component[next] != component[start] || came_from[next] != kNoNode) continue;
      came_from[next] = queue[at];
      queue.push_back(next);
    }
  }
  return {};
}

}  // namespace

std::vector<std::vector<size_t>> find_cycles(const Edges& edges) {
  const std::vector<size_t> component = find_components(edges);
  std::vector<size_t> came_from(edges.size(), kNoNode);
  std::vector<bool> is_searched(edges.size());
  std::vector<std::vector<size_t>> cycles;
  for (size_t vertex = 0; vertex < edges.size(); ++vertex) {
    if (is_searched[component[vertex]]) continue;
    is_searched[component[vertex]] = true;
    if (auto cycle = shortest_cycle(edges, component, vertex, came_from); !cycle.empty())
      cycles.push_back(std::move(cycle));
  }
  return cycles;
}

}  // namespace pipelint
