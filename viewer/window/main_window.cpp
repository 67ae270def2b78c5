#include "window/main_window.hpp"

#include <QApplication>
#include <QDropEvent>
#include <QFileDialog>
#include <QHBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QMimeData>
#include <QPushButton>
#include <QStatusBar>
#include <QTemporaryDir>
#include <QToolBar>

#include "base/text.hpp"
#include "window/record_dialog.hpp"

namespace kernscope::viewer {
namespace {

constexpr int remark_ms = 8000;

std::vector<std::string> local_files(const QMimeData& data) {
  std::vector<std::string> paths;
  for (const QUrl& url : data.urls()) {
    if (url.isLocalFile()) paths.push_back(url.toLocalFile().toStdString());
  }
  return paths;
}

QWidget* banner_with(QLabel& message) {
  auto* banner = new QWidget;
  QPalette colours;
  colours.setColor(QPalette::Window, 0xffe3d1);
  colours.setColor(QPalette::WindowText, 0x4a1800);
  banner->setPalette(colours);
  banner->setAutoFillBackground(true);
  auto* dismiss = new QPushButton("Dismiss");
  QObject::connect(dismiss, &QPushButton::clicked, banner, &QWidget::hide);
  auto* row = new QHBoxLayout(banner);
  message.setObjectName("message");
  message.setMinimumWidth(1);
  row->addWidget(&message, 1);
  row->addWidget(dismiss);
  return banner;
}

}  // namespace

MainWindow::MainWindow() : message_(plain_label()) {
  setAcceptDrops(true);
  setCentralWidget(new QWidget);
  auto* column = new QVBoxLayout(centralWidget());
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addWidget(banner_ = banner_with(*message_));
  banner_->hide();
  statusBar()->addPermanentWidget(activity_);
  statusBar()->setMinimumHeight(activity_->sizeHint().height() + 6);
  activity_->hide();
  add_commands();

  connect(&opener_, &Job::failed, this, &MainWindow::show_failure);
  connect(qApp, &QApplication::focusChanged, this, [this](QWidget* /*old*/, QWidget* now) {
    if (auto* focused = qobject_cast<TimelineView*>(now)) last_view_ = focused;
  });
  show_page(
      start_page({[this] { choose_files(); }, [this] { record(); }, [this] { open_example(); }}),
      {});
}

MainWindow::~MainWindow() {
  // Its widgets lose the focus as they go, which is signalled.
  qApp->disconnect(this);
  delete page_;
}

void MainWindow::open(const Request& request) {
  if (request.paths.empty()) return;
  banner_->hide();
  opener_.start([request](const Progress& progress) { return open_request(request, progress); },
                [this, request](Opened opened) { show_opened(request, std::move(opened)); });
  activity_->track(opener_, "Reading");
}

void MainWindow::show_opened(const Request& request, Opened opened) {
  request_ = request;
  std::vector<Source>& sources = opened.sources;
  show_page(opened.study          ? study_page(opened.study)
            : sources.size() == 1 ? recording_page(std::move(sources[0]), *activity_)
                                  : comparison_page(std::move(sources[0]), std::move(sources[1]),
                                                    request.phase, *activity_),
            plain(opened.title));
}

void MainWindow::show_page(Page* page, const QString& title) {
  if (page_ != nullptr) {
    for (TimelineView* old : page_->views()) old->disconnect(this), old->session().disconnect(this);
    page_->hide();
    page_->deleteLater();
  }
  page_ = page;
  static_cast<QVBoxLayout*>(centralWidget()->layout())->addWidget(page, 1);
  // Qt would take [*] for the mark of unsaved changes.
  setWindowTitle(title.isEmpty() ? "kernscope"
                                 : QString(title).replace("[*]", "[*][*]") + " - kernscope");
  last_view_.clear();
  for (TimelineView* shown : page->views()) {
    connect(shown, &TimelineView::moved, this, &MainWindow::refresh_commands);
    connect(&shown->session(), &Session::remarked, this,
            [this](const QString& text) { statusBar()->showMessage(text, remark_ms); });
  }
  tool_bar_->setVisible(view() != nullptr);
  if (view() != nullptr) view()->setFocus();
  statusBar()->clearMessage();
  apply_settings();
  refresh_commands();
}

void MainWindow::show_failure(const QString& message) {
  message_->setText(message);
  banner_->show();
  Q_EMIT failed(message);
}

TimelineView* MainWindow::view() const {
  if (last_view_) return last_view_;
  return page_ != nullptr && !page_->views().empty() ? page_->views().front() : nullptr;
}

bool MainWindow::is_settled() const {
  return !Job::any_is_running() && activity_->isHidden() &&
         std::ranges::all_of(page_->views(), &TimelineView::is_settled);
}

std::vector<std::string> MainWindow::ask_for_files(const QString& purpose) {
  std::vector<std::string> paths;
  for (const QString& path : QFileDialog::getOpenFileNames(
           this, purpose, {},
           "Recordings and traces (*.kscope *.json *.gz *.sqlite *.nsys-rep *.nvprof *.nvvp);;"
           "All files (*)")) {
    paths.push_back(path.toStdString());
  }
  return paths;
}

void MainWindow::choose_files() {
  open({ask_for_files("Open")});
}

void MainWindow::choose_comparison() {
  const std::vector<std::string> others = ask_for_files("Compare with");
  if (!others.empty()) open({{request_.paths.front(), others.front()}, Request::Pair::compared});
}

void MainWindow::open_example() {
  if (!example_folder_) example_folder_ = std::make_unique<QTemporaryDir>();
  if (!example_folder_->isValid()) return show_failure(example_folder_->errorString());
  const QString path = example_folder_->filePath("example.kscope.gz");
  QFile::copy(":/example.kscope.gz", path);
  open({{path.toStdString()}});
}

void MainWindow::record() {
  show_record_dialog(*this, [this](const std::string& path) { open({{path}}); });
}

// One thing for each press. A long analysis is not given up for an Esc too many.
void MainWindow::escape() {
  auto* const field = qobject_cast<QLineEdit*>(focusWidget());
  if (field != nullptr && view() != nullptr) {
    field->clear();
    view()->setFocus();
  } else if (opener_.is_running()) {
    activity_->cancel();
  } else if (banner_->isVisible()) {
    banner_->hide();
  } else if (view() != nullptr && !view()->clear_selection()) {
    search_->clear();
  }
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (!local_files(*event->mimeData()).empty()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
  // Accepted as a move, the file would be deleted by the program that it came from.
  event->setDropAction(Qt::CopyAction);
  event->accept();
  open({local_files(*event->mimeData())});
}

}  // namespace kernscope::viewer
