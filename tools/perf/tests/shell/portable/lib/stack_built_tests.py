# SPDX-License-Identifier: GPL-2.0
"""Stacks and report rows from recordings that are built here: other architectures, and exact addresses."""
import re
import struct

import perfdata_builder as data
from perf_case import main, needs
from stack_programs import StackCase, names

CALLCHAINS = data.IP | data.TID | data.TIME | data.ID | data.PERIOD | data.CALLCHAIN
CONTEXT_USER = 2 ** 64 - 512
BRANCH_CALL_STACK = 1 << 11


class BuiltCase(StackCase):
    def symbols(self, binary="app"):
        return {name: int(value, 16) for value, name in
                re.findall(r"^ *\d+: (\w+) .* (\S+)$", self.run_tool("readelf", "-sW", binary), re.M)}

    def map_code(self, builder, pid, binary="app", path=None):
        """Map the code of a program that is not a PIE, as a loader does."""
        headers = self.run_tool("readelf", "-lnW", binary)
        segment = re.search(r"LOAD +(\w+) (\w+) \w+ (\w+).* [R ] E", headers)
        offset, address, size = (int(word, 16) for word in segment.groups())
        length = (address % 0x1000 + size + 0xfff) & ~0xfff
        builder.comm(pid, "app")
        builder.mmap2(pid, address & ~0xfff, length, str(self.dir / (path or binary)),
                      pgoff=offset & ~0xfff, build_id=re.search(r"Build ID: (\w+)", headers)[1])


@needs("clang", "ld.lld", "readelf", "perf:libdw-dwarf-unwind")
class Foreign(BuiltCase):
    """Each function has a frame of two words, with its return address in the second."""

    def check(self, target, kernel, word, registers, sp, ip, return_register, order="<", signature=0):
        size = struct.calcsize(word)
        functions = "".join(f"""
            .globl {name}; .type {name}, %function
            {name}: .cfi_startproc; .cfi_def_cfa_offset {2 * size}; {rule}
            {".cfi_negate_ra_state" if signature and name != "_start" else ""}
            .fill 16; .cfi_endproc; .size {name}, 16
            """ for name, rule in (("leaf", f".cfi_offset {return_register}, -{size}"),
                                   ("caller", f".cfi_offset {return_register}, -{size}"),
                                   ("_start", f".cfi_undefined {return_register}")))
        self.write("app.s", functions)
        self.cc("--target=" + target, "-fuse-ld=lld", "-nostdlib", "-static", "app.s", compiler="clang")
        at = self.symbols()

        builder = data.Builder(order)
        builder.string_feature(data.FEAT_ARCH, kernel)
        builder.event(sample_type=CALLCHAINS | data.REGS_USER | data.STACK_USER, exclude_callchain_user=1,
                      sample_regs_user=2 ** registers - 1, sample_stack_user=4 * size)
        self.map_code(builder, 100)
        values = [0] * registers
        values[sp], values[ip] = 0x7ff000, at["leaf"] + 4
        builder.sample(ip=values[ip], user_regs=values, regs_abi=size // 4,
                       stack=builder.pack(4 * word, 1, at["caller"] + 8 | signature, 1, at["_start"] + 8 | signature))
        for form, recording, options in (("file", builder.file(), []), ("stream", builder.pipe(), []),
                                         ("libdw alone", builder.file(), ["-v"])):
            with self.subTest(form):
                stacks = self.stacks(*options, recording=self.write("in", recording), fields="ip,sym")
                self.assertEqual([names(stack) for stack in stacks], [["leaf", "caller", "_start"]])

    @needs("perf:libarchive")
    def test_packed_on_a_host_of_the_other_byte_order(self):
        self.test_big_endian_arm64()
        for options in ([], ["--names-only"]):
            self.perf("data", "pack", *options, "-i", "in", "-o", "bundle.tar")
            stacks = self.stacks(recording="bundle.tar", fields="ip,sym")
            self.assertEqual([names(stack) for stack in stacks], [["leaf", "caller", "_start"]])

    def test_arm64(self):
        self.check("aarch64-linux-gnu", "aarch64", "Q", registers=33, sp=31, ip=32, return_register=30)

    def test_arm64_with_pointer_authentication(self):
        self.check("aarch64-linux-gnu", "aarch64", "Q", registers=33, sp=31, ip=32, return_register=30,
                   signature=0x5a5a5a8 << 36 & ~(1 << 55))

    def test_big_endian_arm64(self):
        self.check("aarch64_be-linux-gnu", "aarch64_be", "Q", registers=33, sp=31, ip=32, return_register=30, order=">")

    def test_arm(self):
        self.check("armv7-linux-gnueabihf", "armv7l", "I", registers=16, sp=13, ip=15, return_register=14)

    def test_arm_on_arm64(self):
        self.check("armv7-linux-gnueabihf", "aarch64", "I", registers=33, sp=13, ip=15, return_register=14)

    def test_i386_on_x86_64(self):
        self.check("i386-linux-gnu", "x86_64", "I", registers=12, sp=7, ip=8, return_register=8)


@needs("clang", "ld.lld", "readelf", "perf:libdw-dwarf-unwind")
class Replaced(BuiltCase):
    def test_another_binary_at_the_same_address(self):
        """The programs differ in the size of the leaf's frame, so each needs its own unwind table."""
        builder = data.Builder()
        builder.string_feature(data.FEAT_ARCH, "x86_64")
        builder.event(sample_type=CALLCHAINS | data.REGS_USER | data.STACK_USER, exclude_callchain_user=1,
                      sample_regs_user=2 ** 12 - 1, sample_stack_user=64)
        expected = []
        for words in (2, 3, 4, 2):
            leaf = f"leaf{words}"
            self.write("app.s", f"""
                .type {leaf}, %function; .globl _start; .type _start, %function
                {leaf}: .cfi_startproc; .cfi_def_cfa_offset {8 * words}; .fill 16; .cfi_endproc
                _start: .cfi_startproc; .cfi_undefined 16; .fill {words * 0x1000}; .cfi_endproc
                """)
            self.cc("--target=x86_64-linux-gnu", "-fuse-ld=lld", "-nostdlib", "-static", "app.s",
                    compiler="clang", output=leaf)
            at = self.symbols(leaf)
            self.map_code(builder, 100, leaf)
            builder.sample(ip=at[leaf], user_regs=[0] * 7 + [0x7ff000, at[leaf]] + [0] * 3,
                           stack=builder.u64s([1] * (words - 1) + [at["_start"] + 8] + [1] * (8 - words)))
            expected.append([leaf, "_start"])
        stacks = self.stacks(recording=self.write("in", builder.file()), fields="ip,sym")
        self.assertEqual([names(stack) for stack in stacks], expected)


@needs("cc", "readelf", "perf:dwarf")
class Rows(BuiltCase):
    def rows(self, builder, *options):
        self.write("in", builder.file())
        self.report = self.perf("report", "--stdio", "-g", "none", "-i", "in", *options, timeout=20)
        return sorted(re.findall(r"\[\.\] (\S+)", self.report))

    def test_c_function_is_not_a_type(self):
        self.write("w.c", "void w(void) {} void Pi(void) {} void _Z3cxxv(void) {} int main(void) { return 0; }")
        self.cc("-no-pie", "w.c")
        builder = data.Builder()
        builder.event()
        self.map_code(builder, 100)
        for name in ("w", "Pi", "_Z3cxxv"):
            builder.sample(ip=self.symbols()[name])
        self.assertEqual([row.rstrip("()") for row in self.rows(builder)], ["Pi", "cxx", "w"])

    def test_two_builds_of_one_path(self):
        builder = data.Builder()
        builder.event()
        for pid, name in ((100, "old"), (200, "new")):
            self.cc("-no-pie", f"-Dhot={name}", "main.c", "hot.c", output=name)
            self.perf("buildid-cache", "--add", name)
            self.map_code(builder, pid, name, path="app")
            for function in (name, "middle"):
                builder.sample(pid=pid, ip=self.symbols(name)[function])
        self.assertEqual(self.rows(builder), ["middle", "new", "old"])

    def test_inlined_functions_of_a_group_have_one_row_each(self):
        count = 40
        self.write("many.c", "volatile int sink; int main(void) { return 0; }\n" + "".join(
            f"static inline __attribute__((always_inline)) void in{n * 7 % count}(void) {{ sink = {n}; }}\n"
            f"void f{n * 3 % count}(void) {{ in{n * 7 % count}(); }}\n" for n in range(count)))
        self.cc("-no-pie", "-fcf-protection=none", "many.c")
        at = self.symbols()
        builder = data.Builder()
        events = [builder.event(name, sample_type=CALLCHAINS) for name in "abc"]
        for pid in (100, 200, 300):
            self.map_code(builder, pid)
            for event in events:
                for n in range(count):
                    builder.sample(event, pid=pid, ip=at["main"], callchain=[CONTEXT_USER, at["main"], at[f"f{n}"] + 1])
        self.assertEqual(self.rows(builder, "--group"),
                         sorted(["main", *(f"f{n}" for n in range(count)), *(f"in{n}" for n in range(count))]))
        self.assertEqual(len(re.findall(r"^(?: +2\.50%){3} ", self.report, re.M)), 2 * count, self.report)

    def test_call_stack_flag_without_a_branch_stack(self):
        self.cc("-no-pie", "main.c", "hot.c")
        at = self.symbols()
        builder = data.Builder()
        builder.event(sample_type=CALLCHAINS, branch_sample_type=BRANCH_CALL_STACK)
        self.map_code(builder, 100)
        builder.sample(ip=at["middle"], callchain=[CONTEXT_USER, at["middle"], at["main"] + 1])
        self.assertEqual(self.rows(builder), ["main", "middle"])
        self.assertIn("FP chain: nr:3", self.perf("report", "-D", "-i", "in"))


if __name__ == "__main__":
    main()
