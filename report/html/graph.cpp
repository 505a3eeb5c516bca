#include "report/html/graph.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <set>

#include "analysis/report_selection.h"
#include "report/wording/phrases.h"
#include "report/wording/wait_words.h"

namespace jdump::report {
namespace {

using Point = std::complex<double>;

constexpr Point kBox{224, 48};

class CycleGraph {
 public:
  CycleGraph(const analysis::Finding& finding, const PageStyler& styler) : styler_(styler) {
    const std::vector<JavaThread> shown = analysis::threadsToShow(finding);
    const auto isShown = [&](JavaThread thread) { return std::ranges::count(shown, thread) != 0; };
    // Each thread is followed by what it waits for, so a plain cycle becomes a ring.
    for (const JavaThread thread : shown) {
      const std::size_t from = nodeOf(thread);
      for (const analysis::Edge& edge : finding.edges) {
        if (edge.from == thread) addWait(thread, edge.dependency, isShown(edge.dependency.on));
      }
      for (const analysis::FullPool& pool : finding.pools()) {
        const bool waits = std::ranges::count(pool.waiters, thread) != 0;
        if (waits)
          connect(from, nodeOf(pool.object, typeOf(pool.object, Names::Short)), "needs", true);
      }
    }
    for (const analysis::FullPool& pool : finding.pools()) {
      for (const JavaThread thread : shown) {
        if (std::ranges::count(pool.occupants, thread) != 0)
          connect(nodeOf(pool.object, typeOf(pool.object, Names::Short)), nodeOf(thread),
                  "taken up by", false);
      }
    }
  }

  void write(std::ostream& out) const {
    const Point size = 2.0 * radii() + kBox + Point(8, 8) + Point(0, nodes_.size() == 2 ? 70 : 0);
    out << fmt::format(
        R"(<svg class="graph" role="group" aria-label="Who waits for whom" viewBox="{:.0f} {:.0f} {:.0f} {:.0f}" width="{:.0f}">)",
        -size.real() / 2, -size.imag() / 2, size.real(), size.imag(), size.real());
    for (const auto& [from, to, label, isWait] : arrows_) {
      writeArrow(centreOf(from), centreOf(to), label, isWait, out);
    }
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      writeNode(nodes_[i], centreOf(i), out);
    }
    out << "</svg>\n";
  }

 private:
  struct Node {
    std::optional<JavaThread> thread;
    std::optional<JavaObject> object;
    std::string name;
    std::string detail;
  };

  std::size_t add(Node node) {
    const auto known = std::find_if(nodes_.begin(), nodes_.end(), [&](const Node& other) {
      return other.thread == node.thread && other.object == node.object;
    });
    const auto index = static_cast<std::size_t>(known - nodes_.begin());
    if (known == nodes_.end()) nodes_.push_back(std::move(node));
    return index;
  }

  std::size_t nodeOf(JavaThread thread) {
    const char* kind = thread.isVirtual() ? "virtual thread" : "thread";
    return add({thread,
                {},
                quoted(thread),
                thread.isNative() ? "native thread" : fmt::format("{} #{}", kind, thread.id())});
  }

  std::size_t nodeOf(const JavaObject& object, std::string name) {
    return add({{}, object, std::move(name), fmt::format("{:#x}", object.address())});
  }

  void connect(std::size_t from, std::size_t to, std::string_view label, bool isWait) {
    arrows_.emplace(from, to, label, isWait);
  }

  void addWait(JavaThread thread, const Dependency& wait, bool showsOther) {
    const WaitWords words = wordsFor(wait.kind);
    const std::size_t object = nodeOf(wait.object, wait.kind == Dependency::Kind::NativeMutex
                                                       ? "pthread mutex"
                                                       : typeOf(wait.object, Names::Short));
    connect(nodeOf(thread), object, words.arrowToObject, true);
    if (showsOther) connect(object, nodeOf(wait.on), words.arrowToThread, false);
  }

  Point radii() const {
    const auto count = static_cast<double>(nodes_.size());
    return count <= 2 ? Point(190, 0) : Point(130 + 30 * count, 20 + 20 * count);
  }

  Point centreOf(std::size_t node) const {
    const double turn =
        2 * std::numbers::pi * static_cast<double>(node) / static_cast<double>(nodes_.size());
    return {-radii().real() * std::cos(turn), -radii().imag() * std::sin(turn)};
  }

  /// Where a line from a box's centre towards a point leaves the box.
  static Point borderOf(Point centre, Point towards) {
    const Point way = towards - centre;
    const Point half = kBox / 2.0 + Point(3, 3);
    return centre +
           way / std::max(std::abs(way.real()) / half.real(), std::abs(way.imag()) / half.imag());
  }

  // An arrow bends to its left, so that the two arrows between one pair of boxes lie apart.
  static void writeArrow(Point from, Point to, std::string_view label, bool isWait,
                         std::ostream& out) {
    const Point bend = (from + to) / 2.0 + (to - from) / std::abs(to - from) * Point(0, -36);
    const Point start = borderOf(from, bend);
    const Point end = borderOf(to, bend);
    const Point middle = (start + end) / 4.0 + bend / 2.0;
    const Point back = (bend - end) / std::abs(bend - end);
    const auto at = [](Point point) {
      return fmt::format("{:.0f},{:.0f}", point.real(), point.imag());
    };
    out << fmt::format(
        R"(<g class="{}"><path d="M{}Q{} {}"/><polygon points="{} {} {}"/><text x="{:.0f}" y="{:.0f}">{}</text></g>)",
        isWait ? "wait" : "hold", at(start), at(bend), at(end + 8.0 * back), at(end),
        at(end + back * Point(11, 5)), at(end + back * Point(11, -5)), middle.real(),
        middle.imag() + 4, label);
  }

  void writeNode(const Node& node, Point centre, std::ostream& out) const {
    const std::string cut = fmt::format("{:.25}", node.name);
    const std::string name = cut == node.name ? cut : cut + "…";
    out << fmt::format(
        R"svg(<g class="{}" transform="translate({:.0f} {:.0f})"><title>{}</title>)svg"
        R"(<rect x="{}" y="{}" width="{}" height="{}" rx="{}"/><text y="-3">{}</text>)"
        R"(<text y="14" class="faint">{}</text></g>)",
        node.thread ? "thread" : "lock", centre.real(), centre.imag(), toHtml(node.name),
        -kBox.real() / 2, -kBox.imag() / 2, kBox.real(), kBox.imag(), node.thread ? 24 : 3,
        toHtml(node.thread ? styler_.link(*node.thread, name) : styler_.link(*node.object, name)),
        node.detail);
  }

  const PageStyler& styler_;
  std::vector<Node> nodes_;
  std::set<std::tuple<std::size_t, std::size_t, std::string_view, bool>> arrows_;
};

}  // namespace

void writeGraph(const analysis::Finding& finding, const PageStyler& styler, std::ostream& out) {
  CycleGraph(finding, styler).write(out);
}

}  // namespace jdump::report
