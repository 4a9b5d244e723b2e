package dev.observer.internal.log;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.internal.support.Deadline;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class PollSchedulerTest {

    private static final Duration INTERVAL = Duration.ofMillis(20);
    private static final Deadline NEVER = Deadline.after(Duration.ofDays(1));

    private long now;
    private final PollScheduler scheduler = new PollScheduler(INTERVAL, () -> now);

    @Test
    void pollsQuicklyAfterAPollFoundSomethingAndSlowlyOnceIdle() throws InterruptedException {
        scheduler.await(0, NEVER);
        assertThat(scheduler.untilPoll(0)).isEqualTo(INTERVAL);

        scheduler.await(1, NEVER);
        assertThat(scheduler.untilPoll(0)).isEqualTo(Duration.ofMillis(1));

        now += Duration.ofMillis(80).toNanos();
        scheduler.await(0, NEVER);
        assertThat(scheduler.untilPoll(0)).isEqualTo(Duration.ofMillis(10));

        now += Duration.ofHours(1).toNanos();
        assertThat(scheduler.untilPoll(0)).isEqualTo(INTERVAL);
    }

    @Test
    void falseHintsNeitherQuickenThePollNorHaveAPageRead() throws InterruptedException {
        for (int i = 0; i < 8; i++) {
            scheduler.hint();
            assertThat(scheduler.await(0, NEVER)).isFalse();
            assertThat(scheduler.untilPoll(0)).isEqualTo(INTERVAL);
        }
    }

    @Test
    void commitsThatWereSignalledLeaveThePollSlow() throws InterruptedException {
        scheduler.await(0, NEVER);
        for (int i = 0; i < 3; i++) {
            scheduler.wake();
            scheduler.await(1, NEVER);
            scheduler.hint();
            scheduler.await(1, NEVER);
        }

        assertThat(scheduler.untilPoll(0)).isEqualTo(INTERVAL);
    }
}
