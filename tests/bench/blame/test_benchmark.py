"""Checks the benchmark itself on cases small enough to work out on paper."""
import collections
import pathlib
import random
import tempfile
import unittest

import blur
import callgrind
import k1om_code
import measured
import objdump
import planted
import scores
import skids
from model import OUTSIDE, BenchError, Truth, note_last_loads, output_of

# main calls f ten times; f loads, and in four of them jumps to g, which returns for it.
CODE = ["call 4", "add rbx,rax", "jne 0", "ret",
        "mov eax,DWORD PTR [rdi]", "jne 7", "ret", "jmp 8",
        "xor eax,eax", "ret"]
PROFILE = """events: Ir ILmr DLmr
summary: 69 0 7
ob=a
fn=main
0x0 10
cfn=f
calls=10 0x4
0x0 38 0 7
0x1 10
0x2 10
jcnd=9/10 0x0
0x2
0x3 1
fn=f
0x4 10 0 7
0x5 10
jcnd=4/10 0x7
0x5
0x6 6
0x7 4
cfn=g
calls=4 0x8
0x7 8
fn=g
0x8 4
0x9 4
ob=libc
fn=start
cob=a
cfn=main
calls=1 0x0
0x50 69 0 7"""
LOAD = 4


def flow_of(code, profile):
    listing = {address: objdump.describe(address, 1, text) for address, text in enumerate(code)}
    note_last_loads(listing.values())
    return measured.Flow(callgrind.parse(profile.splitlines()), "a", listing)


def landings(nodes, cause, skid):
    landed = skids.landings(nodes, cause, skids.SKIDS[skid])
    return {key: round(chance, 6) for key, chance in landed.items()}


class MeasuredFlow(unittest.TestCase):
    def setUp(self):
        self.flow = flow_of(CODE, PROFILE)

    def test_skids_follow_branches_returns_and_tail_calls(self):
        self.assertEqual(landings(self.flow.nodes, LOAD, "2"), {6: 0.6, 7: 0.4})
        self.assertEqual(landings(self.flow.nodes, LOAD, "3"), {1: 0.6, 8: 0.4})
        self.assertEqual(landings(self.flow.nodes, 9, "1"), {1: 1})
        self.assertEqual(landings(self.flow.nodes, 3, "1"), {OUTSIDE: 1})

    def test_first_reader_is_in_the_caller_unless_the_register_is_overwritten(self):
        self.assertEqual(landings(self.flow.nodes, LOAD, "reader"), {1: 0.6, 5: 0.4})

    def test_a_profile_that_does_not_add_up_is_refused(self):
        self.flow.check_edges()
        with self.assertRaises(BenchError):
            flow_of(CODE, PROFILE.replace("jcnd=4", "jcnd=2")).check_edges()
        with self.assertRaises(BenchError):
            self.flow.check_misses(callgrind.parse(PROFILE.replace("y: 69 0 7", "y: 69 0 9")
                                                   .splitlines()))

    def test_a_masked_load_gets_its_misses_back(self):
        flow = flow_of(["vmaskmovpd ymm0,ymm1,YMMWORD PTR [rdx]", "ret"],
                       "events: Ir ILmr DLmr\nob=a\nfn=f\n0x0 10\n0x1 50 6")
        self.assertEqual((+flow.misses, flow.executed[1]), ({0: 6}, 10))

    def test_samples_that_leave_are_dropped_from_the_truth(self):
        truth = Truth(None, "insn", self.flow.nodes, {LOAD: 1, 3: 3})
        draw = blur.Blur(truth, skids.SKIDS["1"]).draw(4000, random.Random(1))
        self.assertEqual(draw.full, {LOAD: 1})
        self.assertEqual(draw.sampled, {5: draw.causes[LOAD]})
        self.assertAlmostEqual(draw.causes[LOAD], 1000, delta=100)


class Text(unittest.TestCase):
    def test_loads_and_their_registers(self):
        for text, is_load, reads, loaded in [
                ("movzx r8d,BYTE PTR [rax+rcx*1]", True, "rax rcx", "r8"),
                ("addsd xmm1,QWORD PTR [rdx]", True, "ymm1 rdx", "ymm1"),
                ("vfmadd231pd ymm0,ymm1,YMMWORD PTR [rsi]", True, "ymm0 ymm1 rsi", "ymm0"),
                ("cmp DWORD PTR [rdi],esi", True, "rdi rsi", "flags"),
                ("vmovsd QWORD PTR [rdi],xmm0", False, "rdi ymm0", ""),
                ("lea rax,[rbx+0x8]", False, "rbx", ""),
                ("cs nop WORD PTR [rax+rax*1+0x0]", False, "", "")]:
            node = objdump.describe(0, 1, text)
            self.assertEqual((node.is_load, node.reads, node.loaded),
                             (is_load, set(reads.split()), set(loaded.split())), text)


class Scores(unittest.TestCase):
    DRAW = blur.Draw(collections.Counter({5: 60, 6: 40}), collections.Counter({4: 70, 6: 30}),
                     {4: 0.75, 6: 0.25})

    @staticmethod
    def row(address, kind, *samples):
        events = (count * blur.PERIOD for count in samples)
        return dict(zip(("raw", "attributed", "low", "high"), events), address=address, kind=kind)

    def test_baselines(self):
        result = scores.baseline_scores(self.DRAW, flow_of(CODE, PROFILE).nodes)
        self.assertEqual(result, {"sampled": 0.3, "last-load": 0.7, "ceiling": 0.95})

    def test_overlap_and_coverage(self):
        rows = [self.row("0x4", "load", 0, 80, 70, 90), self.row("0x5", "load", 60, 5, 1, 9),
                self.row("0x6", "unresolved", 40, 15, 0, 30)]
        self.assertEqual(scores.micprof_scores(self.DRAW, rows),
                         {"micprof": 0.7, "full": 0.75, "intervals": 3, "covering": 1})
        with self.assertRaises(BenchError):
            scores.micprof_scores(self.DRAW, rows[1:])


class GatherLoops(unittest.TestCase):
    # kxnor; gather into zmm0 at 4, jkzd, gather, jknzd; vpshufd of zmm26; vpshufd of zmm0; ret
    CODE = bytes.fromhex("c5f846c9 62f2f9099204ce c4e070740c 62f2f9099204ce c4e07075e8"
                         "6201790870da44 6261790870d844 c3")

    def test_a_loop_is_one_site_that_repeats_once_a_line(self):
        with tempfile.TemporaryDirectory() as folder:
            lister = pathlib.Path(folder, "lister")
            k1om_code.build_lister(lister)
            listing = output_of([lister, "0"], input=self.CODE)
        truth = planted.plant(None, listing, random.Random(1))
        gathers = [truth.nodes[key].address for key in truth.misses]
        self.assertEqual(gathers, [4, 16] * 4)
        for skid, addresses in ("reader", {35}), ("1", {11, 23}), ("2", {4, 16, 28}):
            draw = blur.Blur(truth, skids.SKIDS[skid]).draw(1000, random.Random(1))
            self.assertEqual((set(draw.sampled), draw.causes), (addresses, {4: 1000}), skid)
        # Each execution leaves once, so the share that leaves is one over the mean of the lines.
        first_line = truth.misses[4] / sum(truth.misses.values())
        self.assertAlmostEqual(draw.sampled[28] / 1000, first_line, delta=0.05)
