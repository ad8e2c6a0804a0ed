"""A notebook, run in a real Jupyter kernel."""

import json
from pathlib import Path

from frameworks import FrameworkTest, main_with_frameworks
from harness import SIMT

RUN_NOTEBOOK = """
import json, sys, nbclient, nbformat
notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, json.load(sys.stdin))))
nbclient.NotebookClient(notebook, kernel_name="python3", allow_errors=True).execute()
nbformat.write(notebook, "out.ipynb")
"""
PROGRAM = """
#include "stride.h"
__global__ void scatter(int* out) {
    __shared__ int tile[1024];
    tile[threadIdx.x * STRIDE] = threadIdx.x;  // </script><img src=x>
    __syncthreads();
    out[threadIdx.x] = tile[0];
}
int main(int, char** arguments) {
    int* out;
    cudaMalloc(&out, 128);
    scatter<<<1, 32>>>(out);
    cudaFree(out);
    printf("%s\\n", arguments[1]);
}
"""
CELLS = {
    "load": "%load_ext simt",
    "trace": "%%simt trace -- '$HOME {1 + 1} é'" + PROGRAM,
    "data": "print(_.kernel('scatter').shared.store.conflicts)",
    "run": "%%simt -- again" + PROGRAM,
    "error": "%%simt\nint main() { return nonesuch; }",
    "block": "import simt, toy_cuda\nwith simt.check() as report:\n    toy_cuda.scatter(0)\nreport",
    "define": "import cupy\nSOURCE = 'extern \"C\" __global__ void f(int* out) { out[threadIdx.x * 8] = 1; }'",
    "launch": "with simt.trace() as r:\n    cupy.RawKernel(SOURCE, 'f')((1,), (32,), (cupy.empty(256, 'i'),))\nr",
}


class Notebook(FrameworkTest):
    def test_cells_of_cuda_and_blocks_draw_their_reports(self):
        self.write("stride.h", "#include <cstdio>\n#define STRIDE 4\n")
        path = f"{Path(SIMT).parents[1]}/lib/simt/python:{Path(__file__).parent}"
        private = {name: str(self.folder / name) for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR")}
        self.start("python3", "-c", RUN_NOTEBOOK, stdin=json.dumps([*CELLS.values()]), PYTHONPATH=path, **private)
        cells = dict(zip(CELLS, self.report("out.ipynb")["cells"], strict=True))

        def shown(cell, kind):
            outputs = cells[cell]["outputs"]
            streams = ["".join(each["text"]) for each in outputs if each.get("name") == kind]
            return "".join(streams + ["".join(each.get("data", {}).get(kind, "")) for each in outputs])

        self.assertEqual(cells["load"]["outputs"], [])
        self.assertEqual(shown("trace", "stdout"), "$HOME {1 + 1} é\n")
        self.assertIn("\ncell.cu:5:", shown("trace", "text/plain"))
        self.assertIn("<iframe", shown("trace", "text/html"))
        self.assertNotIn("<img", shown("trace", "text/html"))
        self.assertEqual(shown("data", "stdout"), "3\n")
        self.assertEqual([each["text"] for each in cells["run"]["outputs"]], [["again\n"]])
        self.assertRegex(shown("error", "stderr"), r"(?s)cell.cu[:(]2.*nonesuch.*exited with status 2")
        self.assertIn("check found 1 fault", shown("block", "text/plain"))
        self.assertIn("<iframe", shown("block", "text/html"))
        # Reports quote cells of Python too, although these have no files.
        self.assertIn("2 | SOURCE = ", shown("launch", "text/plain"))


if __name__ == "__main__":
    main_with_frameworks()
