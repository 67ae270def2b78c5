import re
import sys

from support import KERNSCOPE, Case

# One long kernel, for which the report suggests an ncu command.
APP = [sys.executable, "-S", "-c", "import gpu; gpu.warm_up(); gpu.launch(50000); gpu.read_back()"]


class OutputCase(Case):
    def kernscope(self, *arguments):
        done = self.execute(KERNSCOPE, *arguments)
        return done.stdout + done.stderr

    def print_options(self):
        """Whatever the command offers today."""
        options = sorted(set(re.findall(r"--print-[a-z-]+", self.kernscope("report", "--help"))))
        self.assertGreater(len(options), 10)
        return options

    def reports(self, file, form):
        return [
            self.kernscope("report", "--format", form, *option, file)
            for option in [[], *([option] for option in self.print_options())]
        ]

    def export(self, file):
        return self.kernscope("export", "-o", "-", file)
