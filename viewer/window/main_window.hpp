#pragma once

#include <QMainWindow>
#include <QPointer>

#include "window/page.hpp"

class QLabel;
class QLineEdit;
class QTemporaryDir;

namespace kernscope::viewer {

/// commands.cpp has its menus and its tool bar.
class MainWindow : public QMainWindow {
  Q_OBJECT

 public:
  MainWindow();
  ~MainWindow() override;

  /// In the background. What is shown stays until that has worked.
  void open(const Request& request);

  Page& page() const { return *page_; }

  /// Nothing is being read, worked out or animated.
  bool is_settled() const;

 Q_SIGNALS:
  void failed(const QString& message);
  void theme_chosen(bool dark);

 protected:
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  void show_page(Page* page, const QString& title);
  void show_opened(const Request& request, Opened opened);
  void show_failure(const QString& message);
  std::vector<std::string> ask_for_files(const QString& purpose);
  void choose_files();
  void choose_comparison();
  void open_example();
  void record();
  void escape();

  /// The one that last had the focus. Null if the page has none.
  TimelineView* view() const;

  void add_commands();
  void add_file_commands(QMenu& menu);
  void add_view_commands(QMenu& menu, QToolBar& bar);
  void add_go_commands(QMenu& menu, QToolBar& bar);
  void add_search(QMenu& menu, QToolBar& bar);
  QAction* add_command(QMenu& menu, const QString& text, const QList<QKeySequence>& keys,
                       std::function<void()> run, std::function<bool()> is_possible = {});
  QAction* add_view_command(QMenu& menu, const QString& text, const QList<QKeySequence>& keys,
                            const std::function<void(TimelineView&)>& run);

  /// Brings the commands in line with the page, and its views with the tool bar.
  void refresh_commands();
  void apply_settings();

  Job opener_;
  Request request_;  // Of what is shown.
  std::unique_ptr<QTemporaryDir> example_folder_;

  Page* page_ = nullptr;
  QPointer<TimelineView> last_view_;
  Activity* activity_ = new Activity;
  QWidget* banner_ = nullptr;
  QLabel* message_ = nullptr;
  QToolBar* tool_bar_ = nullptr;
  QLineEdit *search_ = nullptr, *track_filter_ = nullptr;
  QAction *critical_path_ = nullptr, *follow_ = nullptr;
  std::vector<std::pair<QAction*, std::function<bool()>>> commands_;
};

}  // namespace kernscope::viewer
