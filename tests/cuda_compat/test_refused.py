"""Code that needs the CUDA toolkit must not build under clang, and the errors must say why."""

from harness import ROOT, SIMT, CommandTest, main_with_compiler


class Refused(CommandTest):
    def test_each_error_names_its_line_and_its_cause(self) -> None:
        errors = self.start(SIMT, "run", ROOT / "tests" / "cuda_compat" / "refused.cu", status=2).stderr
        self.assertRegex(errors, r"refused\.cu:4:.*need nvcc")


if __name__ == "__main__":
    main_with_compiler()
