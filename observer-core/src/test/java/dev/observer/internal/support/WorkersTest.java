package dev.observer.internal.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class WorkersTest {

    @Test
    void workThatCrashesIsReportedAndRunAgain() throws InterruptedException {
        Workers workers = new Workers("main");
        List<String> problems = new ArrayList<>();
        workers.start("reader", () -> {
                    problems.add(workers.problem());
                    if (problems.size() == 1) {
                        throw new OutOfMemoryError();
                    }
                })
                .join();
        assertThat(problems)
                .containsExactly(null, "thread observer-reader-main has crashed, and is being started again");
        assertThat(workers.problem()).isNull();
    }

    /** A logger's class that was first used on a full heap stays broken for as long as the JVM runs. */
    @Test
    void workIsRunAgainThoughItsCrashCannotBeLogged() throws InterruptedException {
        AtomicInteger runs = new AtomicInteger();
        new Workers("main")
                .start("reader", () -> {
                    if (runs.incrementAndGet() == 1) {
                        throw new Unprintable();
                    }
                })
                .join(10_000);
        assertThat(runs).hasValue(2);
    }

    private static final class Unprintable extends Error {
        private static final long serialVersionUID = 1;

        @Override
        public String getMessage() {
            throw this;
        }
    }
}
