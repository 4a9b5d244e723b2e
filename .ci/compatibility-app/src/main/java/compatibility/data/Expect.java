package compatibility.data;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;

/** Assertions, at once or within a time. */
final class Expect {
    static final Duration TIMEOUT = Duration.ofSeconds(60);

    private Expect() {}

    static void equal(String what, Object expected, Object actual) {
        if (!Objects.equals(expected, actual)) {
            throw new AssertionError(what + ": " + difference(expected, actual));
        }
    }

    static void eventually(String what, Object expected, Callable<?> probe) throws Exception {
        long deadline = System.nanoTime() + TIMEOUT.toNanos();
        Object actual = probe.call();
        while (!expected.equals(actual) && deadline - System.nanoTime() > 0) {
            Thread.sleep(100);
            actual = probe.call();
        }
        equal(what, expected, actual);
    }

    private static String difference(Object expected, Object actual) {
        if (expected instanceof List<?> wanted && actual instanceof List<?> found) {
            int same = 0;
            while (same < wanted.size()
                    && same < found.size()
                    && wanted.get(same).equals(found.get(same))) {
                same++;
            }
            return "expected " + wanted.size() + " entries and found " + found.size() + ". After " + same
                    + " that agree, expected " + few(wanted, same) + " but found " + few(found, same);
        }
        return "expected " + expected + " but found " + actual;
    }

    private static List<?> few(List<?> entries, int from) {
        return entries.subList(from, Math.min(from + 4, entries.size()));
    }
}
