#include "base/theme.hpp"

#include <QApplication>
#include <QFontDatabase>
#include <QPalette>
#include <QToolTip>

namespace kernscope::viewer {
namespace {

Theme theme_of(bool dark) {
  const auto pick = [dark](QRgb on_light, QRgb on_dark) {
    return QColor(dark ? on_dark : on_light);
  };
  return {.is_dark = dark,
          .window = pick(0xf3f4f6, 0x25282e),
          .surface = pick(0xffffff, 0x1a1c21),
          .band = pick(0xf7f8fa, 0x1f2228),
          .line = pick(0xdcdfe4, 0x3a3f48),
          .text = pick(0x1c2027, 0xe4e7ec),
          .faint_text = pick(0x5f6773, 0x9ba3af),
          .accent = pick(0x0b66c3, 0x5aaaf5),
          .warning = pick(0xb83c00, 0xff9257),
          .kernel = pick(0x0072b2, 0x3d9bdb),
          .copy = QColor(0x009e73),
          .memset = QColor(0x9adbc3)};
}

Theme& current_theme() {
  static Theme current = theme_of(false);
  return current;
}

QPalette palette_of(const Theme& colours) {
  QPalette palette(colours.window, colours.window);
  for (const auto role :
       {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
    palette.setColor(role, colours.text);
    palette.setColor(QPalette::Disabled, role, mixed(colours.faint_text, colours.window, 0.4));
  }
  palette.setColor(QPalette::Base, colours.surface);
  palette.setColor(QPalette::AlternateBase, colours.band);
  palette.setColor(QPalette::ToolTipBase, colours.surface);
  palette.setColor(QPalette::PlaceholderText, colours.faint_text);
  palette.setColor(QPalette::Mid, colours.line);
  palette.setColor(QPalette::Link, colours.accent);
  palette.setColor(QPalette::Highlight, mixed(colours.surface, colours.accent, 0.28));
  palette.setColor(QPalette::HighlightedText, colours.text);
  return palette;
}

}  // namespace

QColor Theme::of_name(std::string_view name) {
  constexpr QRgb colours[] = {0x0072b2, 0x56b4e9, 0x5e4fa2, 0xa39ce6, 0x17879b, 0x8fd3e8,
                              0x3f63c8, 0xcdbff0, 0x7b68c4, 0x6f9bd1, 0x3fb6c6};
  // FNV-1a, since the library's hash may differ from one build to the next.
  std::uint32_t hash = 2166136261;
  for (const char letter : name) {
    if (letter < '0' || letter > '9') hash = (hash ^ static_cast<std::uint8_t>(letter)) * 16777619;
  }
  return colours[hash % std::size(colours)];
}

QColor Theme::of_stage(analysis::Stage stage) {
  constexpr QRgb colours[] = {0xddcc77, 0x009e73, 0x88ccee, 0x0072b2, 0x5e4fa2,
                              0xcc6677, 0xa39ce6, 0x882255, 0x999933, 0x9a9fa8};
  static_assert(std::size(colours) == std::size(analysis::stage_names));
  return colours[static_cast<std::size_t>(stage)];
}

QColor Theme::of_cause(analysis::Cause cause) const {
  using enum analysis::Cause;
  switch (cause) {
    case host: return is_dark ? 0xa8326e : 0x882255;
    case sync: return 0xd55e00;
    case alloc: return 0xf2b5d4;
    case api: return is_dark ? 0x6b5210 : 0x5c4408;
    case launch: return 0xf5c043;
    case queued: return 0xf3ecb0;
    case startup: return 0x9096a0;
    case profiler: return is_dark ? 0xf2f2f2 : 0x23262b;
    case unknown: break;
  }
  return is_dark ? 0x3b3f47 : 0xe6e8ec;
}

QColor Theme::of_look(const timeline::Look& look) const {
  using Tone = timeline::Look::Tone;
  switch (look.tone) {
    case Tone::copy: return copy;
    case Tone::memset: return memset;
    case Tone::wait: return 0xe89a66;
    case Tone::gap: return of_cause(look.cause);
    case Tone::sound_timer: return 0x9db7c9;
    case Tone::wrong_timer: return 0xc62f2f;
    case Tone::named: break;
  }
  return of_name(look.text);
}

QColor Theme::ink_on(const QColor& background) {
  const double brightness =
      0.299 * background.redF() + 0.587 * background.greenF() + 0.114 * background.blueF();
  return brightness > 0.52 ? QColor(0x101318) : QColor(Qt::white);
}

const Theme& theme() {
  return current_theme();
}

void set_theme(bool dark) {
  current_theme() = theme_of(dark);
  const QPalette palette = palette_of(theme());
  QApplication::setPalette(palette);
  QToolTip::setPalette(palette);
}

void dress_application() {
  const bool desktop_is_dark = QApplication::palette().window().color().lightness() < 128;
  QApplication::setStyle("Fusion");
  QFont font = QApplication::font();
  const int own_font = QFontDatabase::addApplicationFont(":/font.ttf");
  font.setFamilies(font.families() + QFontDatabase::applicationFontFamilies(own_font));
  QApplication::setFont(font);
  set_theme(desktop_is_dark);
}

QColor translucent(QColor colour, double opacity) {
  colour.setAlphaF(static_cast<float>(opacity));
  return colour;
}

QColor mixed(const QColor& first, const QColor& second, double share) {
  const auto mix = [share](int a, int b) { return qRound(a + (b - a) * share); };
  return {mix(first.red(), second.red()), mix(first.green(), second.green()),
          mix(first.blue(), second.blue())};
}

}  // namespace kernscope::viewer
