package dev.observer.internal.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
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
        assertThat(problems).containsExactly(null, "thread observer-reader-main has crashed, and is being started again");
        assertThat(workers.problem()).isNull();
    }
}
