import json
import sys
from pathlib import Path

from support import KERNSCOPE, Case

RANK_PROGRAM = Path(__file__).resolve().with_name("rank_program.py")
APP = [sys.executable, "-S", RANK_PROGRAM]


class RankCase(Case):
    def report_on(self, *files):
        return json.loads(self.execute(KERNSCOPE, "report", "--format", "json", *files).stdout)

    def merge(self, *files):
        self.execute(KERNSCOPE, "import", "-f", "-o", self.recording, *files)

    def notice(self, name):
        return dict(self.sql("SELECT name, text FROM notices")).get(name, "")

    def imbalance(self, *files):
        found = [
            row for row in self.report_on(*files)["findings"] if row["id"] == "device-imbalance"
        ]
        self.assertLessEqual(len(found), 1)
        return found[0] if found else None

    def kernels_by_rank(self):
        query = "SELECT rank, count(*) FROM kernels JOIN processes USING (pid) GROUP BY pid"
        return sorted(self.sql(query + " HAVING count(*) > 0"))
