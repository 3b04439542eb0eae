/* The ELF part of a stand-in program. Once the loader has found its libraries, it has the lab's
 * Python run the zip archive at the end of its own file.
 *
 * It uses nothing from the C library, so it also runs on an older glibc than the one it is built on.
 */
#include <elf.h>
#include <sys/syscall.h>

#ifdef __aarch64__
static long call(long number, long first, const void *second, const void *third) {
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = first;
    register const void *x1 __asm__("x1") = second, *x2 __asm__("x2") = third;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2) : "memory");
    return x0;
}

__asm__(".text\n.globl _start\n_start: mov x0, sp\nbl launch");
#else
static long call(long number, long first, const void *second, const void *third) {
    long result;
    __asm__ volatile("syscall"
                     : "=a"(result)
                     : "a"(number), "D"(first), "S"(second), "d"(third)
                     : "rcx", "r11", "memory");
    return result;
}

__asm__(".text\n.globl _start\n_start: mov %rsp, %rdi\ncall launch");
#endif

/* The kernel leaves argc, argv, the environment and the auxiliary vector on the stack. */
void launch(long *stack) {
    long count = stack[0];
    char **given = (char **)(stack + 1), **environment = given + count + 1, **end = environment;
    while (*end) end++;
    Elf64_auxv_t *entry = (Elf64_auxv_t *)(end + 1);
    while (entry->a_type != AT_EXECFN) entry++;

    char *arguments[count + 3];
    arguments[0] = "/usr/lib/jsetup-lab/python";
    arguments[1] = "-IS";
    arguments[2] = (char *)entry->a_un.a_val;
    for (long index = 1; index <= count; index++) arguments[index + 2] = given[index];
    call(SYS_execve, (long)arguments[0], arguments, environment);
    /* Tests also unpack the workstation's tools on the controller, which is no practice board. */
    arguments[0] = "/usr/bin/python3";
    call(SYS_execve, (long)arguments[0], arguments, environment);

    static const char message[] = "stand-in: cannot start Python\n";
    call(SYS_write, 2, message, (void *)(sizeof message - 1));
    call(SYS_exit, 126, 0, 0);
}
