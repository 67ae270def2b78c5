#include <QApplication>
#include <QLineEdit>
#include <QMenuBar>
#include <QToolBar>

#include "base/theme.hpp"
#include "window/command_list.hpp"
#include "window/main_window.hpp"

namespace kernscope::viewer {
namespace {

void add_button(QToolBar& bar, QAction* command, const QString& text) {
  command->setIconText(text);
  command->setToolTip(command->text().remove('&') + " (" + command->shortcut().toString() + ")");
  bar.addAction(command);
}

QLineEdit* add_field(QToolBar& bar, const QString& name, const QString& hint, int letters) {
  auto* field = new QLineEdit;
  field->setObjectName(name);
  field->setPlaceholderText(hint);
  field->setClearButtonEnabled(true);
  // Else it may be handed the focus, and swallow the timeline's keys.
  field->setFocusPolicy(Qt::ClickFocus);
  field->setMaximumWidth(field->fontMetrics().averageCharWidth() * letters);
  bar.addWidget(field);
  return field;
}

void start_typing(QLineEdit& field) {
  field.setFocus();
  field.selectAll();
}

}  // namespace

QAction* MainWindow::add_command(QMenu& menu, const QString& text, const QList<QKeySequence>& keys,
                                 std::function<void()> run, std::function<bool()> is_possible) {
  QAction* command = menu.addAction(text, this, std::move(run));
  command->setShortcuts(keys);
  commands_.emplace_back(command, std::move(is_possible));
  return command;
}

QAction* MainWindow::add_view_command(QMenu& menu, const QString& text,
                                      const QList<QKeySequence>& keys,
                                      const std::function<void(TimelineView&)>& run) {
  return add_command(
      menu, text, keys, [this, run] { run(*view()); }, [this] { return view() != nullptr; });
}

void MainWindow::add_commands() {
  QToolBar& bar = *(tool_bar_ = addToolBar("Tools"));
  bar.setMovable(false);
  bar.toggleViewAction()->setVisible(false);
  add_file_commands(*menuBar()->addMenu("&File"));
  QMenu& view_menu = *menuBar()->addMenu("&View");
  QMenu& go_menu = *menuBar()->addMenu("&Go");
  add_go_commands(go_menu, bar);
  bar.addSeparator();
  add_view_commands(view_menu, bar);
  add_search(go_menu, bar);
  add_command(*menuBar()->addMenu("&Help"), "Commands and keys", {{"?"}, {"Ctrl+K"}, {"F1"}},
              [this] {
                QList<QAction*> all;
                for (const auto& command : commands_) all << command.first;
                show_command_list(*this, all);
              });
}

void MainWindow::add_file_commands(QMenu& menu) {
  const auto is_open = [this] { return !request_.paths.empty(); };
  add_command(menu, "&Open…", {QKeySequence::Open}, [this] { choose_files(); });
  add_command(
      menu, "&Compare with…", {}, [this] { choose_comparison(); },
      [this] { return request_.paths.size() == 1 && view() != nullptr; });
  add_command(menu, "&Record a program…", {{"Ctrl+R"}}, [this] { record(); });
  add_command(menu, "See an e&xample", {}, [this] { open_example(); });
  add_command(
      menu, "Re&load", {{"F5"}}, [this] { open(request_); }, is_open);
  menu.addSeparator();
  add_view_command(menu, "&Export the timeline…", {{"Ctrl+E"}}, export_picture);
  add_command(
      menu, "Export the &window…", {}, [this] { export_picture(*page_); }, is_open);
  menu.addSeparator();
  add_command(menu, "&Quit", {{"Ctrl+Q"}}, [this] { close(); });
}

void MainWindow::add_go_commands(QMenu& menu, QToolBar& bar) {
  const auto can = [this](bool (Viewport::*go)() const) {
    return [this, go] { return view() != nullptr && (view()->canvas().viewport.*go)(); };
  };
  add_button(bar,
             add_command(
                 menu, "Go &back", {{"Alt+Left"}, {"Backspace"}}, [this] { view()->go_back(); },
                 can(&Viewport::can_go_back)),
             "Back");
  add_button(bar,
             add_command(
                 menu, "Go f&orward", {{"Alt+Right"}}, [this] { view()->go_forward(); },
                 can(&Viewport::can_go_forward)),
             "Forward");
  bar.addSeparator();
  add_button(bar,
             add_view_command(menu, "Show the &GPU's work", {{"G"}}, &TimelineView::show_gpu_work),
             "GPU work");
  add_button(bar,
             add_view_command(menu, "Show the &whole run", {{"0"}}, &TimelineView::show_whole_run),
             "Whole run");
  add_button(
      bar,
      add_view_command(menu, "&Zoom to the selection", {{"F"}}, &TimelineView::frame_selection),
      "Zoom to selection");
  menu.addSeparator();
  add_view_command(menu, "Select the &next item", {{"."}}, [](TimelineView& on) { on.step(true); });
  add_view_command(menu, "Select the &previous item", {{","}},
                   [](TimelineView& on) { on.step(false); });
  add_command(menu, "&Clear the selection, or stop reading", {{"Esc"}}, [this] { escape(); });
}

void MainWindow::add_view_commands(QMenu& menu, QToolBar& bar) {
  critical_path_ = add_command(
      menu, "Light up the &critical path", {{"C"}}, [this] { apply_settings(); },
      [this] { return view() != nullptr && view()->session().summary() != nullptr; });
  critical_path_->setCheckable(true);
  add_button(bar, critical_path_, "Critical path");

  follow_ = add_command(
      menu, "&Follow the recording as it grows", {{"L"}}, [this] { apply_settings(); },
      [this] { return std::ranges::any_of(page_->feeds(), &Feed::is_growing); });
  follow_->setCheckable(true);
  follow_->setChecked(true);
  add_button(bar, follow_, "Following");

  add_command(menu, "Switch between the light and the &dark theme", {{"Ctrl+T"}}, [this] {
    set_theme(!theme().is_dark);
    Q_EMIT theme_chosen(theme().is_dark);
  });
}

void MainWindow::add_search(QMenu& menu, QToolBar& bar) {
  auto* space = new QWidget;
  space->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
  bar.addWidget(space);
  track_filter_ = add_field(bar, "track filter", "Filter tracks", 24);
  bar.addSeparator();
  search_ = add_field(bar, "search", "Find a kernel, call or phase", 40);
  for (QLineEdit* field : {track_filter_, search_}) {
    connect(field, &QLineEdit::textChanged, this, &MainWindow::apply_settings);
  }
  connect(search_, &QLineEdit::returnPressed, this, [this] {
    view()->setFocus();
    view()->find_next(!QApplication::keyboardModifiers().testFlag(Qt::ShiftModifier));
  });

  menu.addSeparator();
  add_view_command(menu, "&Find", {QKeySequence::Find, {"/"}},
                   [this](TimelineView&) { start_typing(*search_); });
  add_button(bar,
             add_view_command(menu, "Find the previous match", {{"Shift+F3"}, {"Shift+N"}},
                              [](TimelineView& on) { on.find_next(false); }),
             "Previous");
  add_button(bar,
             add_view_command(menu, "Find the next match", {{"F3"}, {"N"}},
                              [](TimelineView& on) { on.find_next(true); }),
             "Next");
  add_view_command(menu, "Filter the &tracks", {{"T"}},
                   [this](TimelineView&) { start_typing(*track_filter_); });
}

void MainWindow::refresh_commands() {
  for (const auto& [command, is_possible] : commands_) {
    if (command == follow_) command->setVisible(is_possible());
    command->setEnabled(!is_possible || is_possible());
  }
}

void MainWindow::apply_settings() {
  for (TimelineView* shown : page_->views()) {
    shown->set_critical_path(critical_path_->isChecked());
    shown->set_track_filter(track_filter_->text());
    shown->set_search(search_->text());
  }
  for (const auto& feed : page_->feeds()) feed->set_following(follow_->isChecked());
}

}  // namespace kernscope::viewer
