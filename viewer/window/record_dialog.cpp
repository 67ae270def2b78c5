#include "window/record_dialog.hpp"

#include <QCoreApplication>
#include <QDateTime>
#include <QDialog>
#include <QDir>
#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QProcess>
#include <QPushButton>
#include <QStandardPaths>

#include "base/text.hpp"
#include "support/error.hpp"
#include "sweep/study.hpp"

namespace kernscope::viewer {
namespace {

constexpr qint64 max_line_bytes = 4096;

QString command_path() {
  const QString own = QCoreApplication::applicationDirPath();
  const QString beside = QStandardPaths::findExecutable("kernscope", {own});
  return beside.isEmpty() ? "kernscope" : beside;
}

class RecordDialog : public QDialog {
 public:
  RecordDialog(QWidget& window, std::function<void(const std::string&)> recorded)
      : QDialog(&window), recorded_(std::move(recorded)) {
    setObjectName("record");
    setWindowTitle("Record a program");
    setAttribute(Qt::WA_DeleteOnClose);
    command_->setPlaceholderText("python train.py --epochs 2");
    output_->setReadOnly(true);
    output_->setMaximumBlockCount(5000);
    output_->setPlaceholderText(
        "The program's output appears here. The recording goes into its folder.");
    auto* form = new QFormLayout(this);
    form->addRow("Command", command_);
    form->addRow("Folder", folder_);
    form->addRow(output_);
    form->addRow(button_);
    resize(680, 380);

    process_.setProcessChannelMode(QProcess::MergedChannels);
    process_.setStandardInputFile(QProcess::nullDevice());
    connect(button_, &QPushButton::clicked, this,
            [this] { is_running() ? process_.terminate() : start(); });
    connect(&process_, &QProcess::readyRead, this, &RecordDialog::show_output);
    connect(&process_, &QProcess::finished, this, &RecordDialog::finish);
    connect(&process_, &QProcess::errorOccurred, this, [this](QProcess::ProcessError error) {
      if (error == QProcess::FailedToStart) output_->appendPlainText(process_.errorString());
    });
    connect(&process_, &QProcess::stateChanged, this,
            [this] { button_->setText(is_running() ? "Stop the program" : "Record"); });
  }

  // A stray Esc must not end the program.
  void reject() override {
    if (!is_running()) QDialog::reject();
  }

 private:
  bool is_running() const { return process_.state() != QProcess::NotRunning; }

  void start() {
    output_->clear();
    QStringList words;
    try {
      for (const std::string& word : sweep::shell_words(command_->text().toStdString())) {
        words << QString::fromStdString(word);
      }
    } catch (const Error& error) {
      return output_->appendPlainText(plain(error.what()));
    }
    if (words.isEmpty()) return output_->appendPlainText("Name the program to run.");
    file_ = QDir(folder_->text())
                .absoluteFilePath(QFileInfo(words.front()).fileName() +
                                  QDateTime::currentDateTime().toString("-yyyyMMdd-hhmmss") +
                                  ".kscope");
    process_.setWorkingDirectory(folder_->text());
    process_.start(
        command_path(),
        QStringList{"record", "-q", "-o", QString(file_).replace('%', "%%"), "--"} + words);
  }

  void show_output() {
    while (process_.canReadLine() || process_.bytesAvailable() >= max_line_bytes ||
           (!is_running() && process_.bytesAvailable() > 0)) {
      QByteArray line = process_.readLine(max_line_bytes);
      if (line.endsWith('\n')) line.chop(1);
      output_->appendPlainText(plain(line.replace('\t', ' ').toStdString()));
    }
  }

  // After a failure the output stays up, as it tells why.
  void finish(int exit_code, QProcess::ExitStatus status) {
    show_output();
    if (QFileInfo::exists(file_)) recorded_(file_.toStdString());
    if (exit_code == 0 && status == QProcess::NormalExit) accept();
  }

  std::function<void(const std::string&)> recorded_;
  QLineEdit* command_ = new QLineEdit;
  QLineEdit* folder_ = new QLineEdit(QDir::currentPath());
  QPlainTextEdit* output_ = new QPlainTextEdit;
  QPushButton* button_ = new QPushButton("Record");
  QString file_;
  QProcess process_;
};

}  // namespace

void show_record_dialog(QWidget& window, std::function<void(const std::string&)> recorded) {
  (new RecordDialog(window, std::move(recorded)))->open();
}

}  // namespace kernscope::viewer
