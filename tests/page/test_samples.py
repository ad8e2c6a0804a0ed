"""Awkward sources and oversized reports, from sample_page.cpp. CTest sets SAMPLE_PAGE to that program."""

import os
import random
import re
import subprocess
from pathlib import Path

from page_test import PageTest, main

MARKUP = """</script><!--<script><img src=x onerror="document.title='run'">&amp; "'\\ ${1} /* report */"""


class Samples(PageTest):
    def show(self, *arguments: str | bytes | Path, width: int = 1440) -> bytes:
        page = subprocess.check_output([os.environ["SAMPLE_PAGE"], *arguments], cwd=self.folder)
        page.decode("utf-8", errors="strict")
        (self.folder / "page.html").write_bytes(page)
        self.browser.open(self.folder / "page.html", width=width)
        return page

    def show_source(self, content: bytes, *lines: int) -> None:
        (self.folder / "a.cu").write_bytes(content)
        self.show("lines", self.folder / "a.cu", "k", *map(str, lines))

    def listing(self, rows: str = ".row") -> dict[int, str]:
        pair = "[Number(node.querySelector('.number').textContent), node.querySelector('code').textContent]"
        return dict(self.browser.each(f"#source {rows}", pair))

    def test_markup_stays_text_everywhere(self) -> None:
        source = self.folder / "<b>'\"&.cu"
        source.write_text(f"{MARKUP}\n// {MARKUP}\n")
        self.show("lines", source, MARKUP, "1", "2")
        self.assertEqual(self.listing(), {1: MARKUP, 2: f"// {MARKUP}"})
        self.assertEqual(self.browser.text(".file-name"), source.name)
        for selector in ("#kernel-name", "#kernels code", "#findings h3", "#failures li", ".excerpt b", "#line code"):
            self.assertEqual(self.browser.text(selector), MARKUP, selector)
        self.assertEqual(self.browser.each("#library-calls tbody tr > *"), [MARKUP, MARKUP, "1,200"])
        self.browser.click("#ptx-tab")
        self.assertEqual(self.browser.each("#ptx li"), [MARKUP, MARKUP])
        self.browser.click("#warp-tab")
        self.assertEqual(self.browser.each("#steps code"), [MARKUP, MARKUP])
        self.assertEqual(self.browser.evaluate("[document.images.length, document.scripts.length]"), [0, 2])

    def test_byte_order_mark_and_line_ends(self) -> None:
        self.show_source(b"\xef\xbb\xbfone\r\n\r\nthree\rfour\n\n\tsix", 1, 6)
        self.assertEqual(self.listing(), {1: "one", 2: "", 3: "three", 4: "four", 5: "", 6: "\tsix"})
        self.assertEqual(self.browser.text(".file-name"), "a.cu")

    def test_bytes_that_are_not_text(self) -> None:
        self.show_source(b"caf\xe9 x\nnul\0 x\n" + "\u202eturn\nnaïve 核 😀\n".encode(), 4)
        self.assertEqual(self.listing(), {1: "caf\ufffd x", 2: "nul\ufffd x", 3: "\ufffdturn", 4: "naïve 核 😀"})

    def test_a_path_that_is_not_utf8(self) -> None:
        path = bytes(self.folder) + b"/caf\xe9.cu"
        Path(os.fsdecode(path)).write_text("found\n")
        self.show("lines", path, b"\xff", "1")
        self.assertEqual(self.listing(), {1: "found"})
        self.assertEqual(self.browser.text(".file-name"), "caf\ufffd.cu")

    def test_random_bytes_keep_their_line_numbers(self) -> None:
        generator = random.Random(4)
        noise = [generator.randbytes(40).translate(None, b"\r\n") for _ in range(200)]
        self.show_source(b"".join(b"%d %s\n" % pair for pair in enumerate(noise, 1)), *range(1, 201, 10), 200)
        self.assertEqual([int(text.split(" ")[0]) for text in self.listing().values()], list(range(1, 201)))

    def test_only_source_near_what_ran_is_in_the_page(self) -> None:
        self.show_source(b"".join(b"text of %d;\n" % number for number in range(1, 100)), 50)
        self.assertEqual(list(self.listing()), list(range(44, 57)))
        self.assertNotIn("text of 43;", (self.folder / "page.html").read_text())

    def test_a_long_line_is_cut_between_characters(self) -> None:
        self.show_source(("x" + "é" * 1000).encode(), 1)
        self.assertEqual(self.listing(), {1: "x" + "é" * 249 + "… [1502 more bytes]"})

    def test_source_that_cannot_be_read(self) -> None:
        os.mkfifo(self.folder / "pipe.cu")
        for name in ("missing.cu", "pipe.cu", "."):
            self.show("lines", self.folder / name, "k", "7")
            self.assertIn("was not found", self.browser.text(".file-name"))
            self.assertIn("was not found", self.browser.text(".excerpt"))
            self.assertEqual(list(self.listing()), [7])
            self.assertEqual(len(self.browser.each("#line .wavefront")), 32)
            self.assertEqual(self.browser.errors, [])

    def test_source_that_has_shrunk(self) -> None:
        self.show_source(b"one\ntwo\n", 2, 30)
        self.assertIn("has only 2 lines", self.browser.text(".file-name"))
        self.assertEqual(self.listing(".ran"), {2: "two", 30: "no source text"})

    def test_code_with_no_line(self) -> None:
        self.show("lines", "", "k", "0")
        self.assertEqual(self.browser.text(".file-name"), "Code with no source line")
        self.assertEqual(len(self.browser.each("#line .wavefront")), 32)

    def test_long_names_do_not_widen_a_narrow_page(self) -> None:
        self.show("lines", "f" * 200 + ".cu", "n" * 5000, "1", "2", width=360)
        self.assert_fits_its_width()

    def test_nothing_ran(self) -> None:
        self.show("empty")
        self.assertIn("No findings", self.browser.text("#all-clear"))
        self.assertEqual(self.browser.each("#trace, #findings, #launches, #omissions"), [])

    def show_comparison(self, width: int = 1440) -> None:
        (self.folder / "a.cu").write_text("take();\nwrite();\n")
        self.show("compared", self.folder / "a.cu", MARKUP, width=width)

    def test_verdicts_are_counted_and_the_worst_come_first(self) -> None:
        self.show_comparison()
        self.assertEqual(self.browser.text("#comparison-title"), f"Compared with {MARKUP}")
        self.assertEqual(
            self.browser.each("#verdicts .tag"),
            ["✓ 1 identical", "⇄ 5 order-dependent", "? 1 not-compared", "✕ 2 different"],
        )
        self.assertEqual(self.browser.each("#comparison h3"), ["wrong", "ended", "heap"] + ["ticket"] * 3)
        _, ended, heap, ticket, _, _, rest = self.browser.each("#comparison .stack > li")
        self.assertIn("On the GPU it ended with illegal-address", ended)
        self.assertIn("device heap", heap)
        self.assertIn("atomic's result", ticket)
        self.assertIn("2 later launches", rest)
        self.assertEqual(self.browser.each("#all-clear"), [])

    def test_one_difference_in_a_million_is_located(self) -> None:
        self.show_comparison(width=360)
        self.assert_fits_its_width()
        card = "#comparison li:first-child"
        self.assertEqual(self.browser.text(f"{card} h4"), f"{MARKUP}: 1 of 1,000,000 f32 elements")
        self.assertEqual(
            self.browser.each(f"{card} dd")[:4],
            ["element 750,000", "1 0x3f800000", "inf 0x7f800000", "thread 5 of block (7, 2)"],
        )
        self.assertEqual(self.browser.text(f"{card} .marked code"), "write();")
        box = "[node.offsetLeft / node.parentElement.offsetWidth, node.offsetWidth * node.offsetHeight]"
        ((left, area),) = self.browser.each(f"{card} .buffer-map i", box)
        self.assertAlmostEqual(left, 0.75, delta=0.01)
        self.assertGreaterEqual(area, 16)

    def test_a_huge_report_is_cut_and_says_so(self) -> None:
        (self.folder / "a.cu").write_text(("<" * 250 + "\n") * 3000)
        self.assertLess(len(self.show("huge", self.folder / "a.cu")), 10_000_000)
        omissions = self.browser.text("#omissions")
        for noun, selector in {"kernel": "#kernels > *", "finding": ".finding-head", "failure": "#failures li"}.items():
            (left_out,) = re.findall(rf"[:;] (\d+) {noun}s", omissions)
            self.assertEqual(len(self.browser.each(selector, "0")) + int(left_out), 300, noun)
        self.assertRegex(omissions, r"the PTX of \d+ lines; the warp's steps in \d+ kernels")

        # What matters most is what stays.
        self.assertIn("ended the launch", self.browser.each(".finding-head")[0])
        self.assertEqual(self.browser.text("#kernel-name"), "kernel 0")
        self.assertEqual(list(self.listing(".ran").values()), ["<" * 250] * 1000)
        self.assertIn("500 lines that ran less", self.browser.text("#kernel-notes"))
        self.browser.click("#warp-tab")
        self.assertIn("1,000 more steps", self.browser.text("#warp-note"))

        self.tab_to("#kernel-filter")
        self.browser.call("Input.insertText", text="NEL 27")
        self.assertEqual(self.browser.text("#kernel-name"), "kernel 27")


if __name__ == "__main__":
    main()
