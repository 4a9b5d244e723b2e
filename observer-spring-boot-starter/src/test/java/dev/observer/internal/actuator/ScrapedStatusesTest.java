package dev.observer.internal.actuator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.DurableConsumers;
import dev.observer.Position;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ScrapedStatusesTest {

    record Lagging(
            String name,
            DurableConsumers.State state,
            String reason,
            long lag,
            long deadLetters,
            Position position,
            Duration age,
            String instance,
            boolean stalled,
            DurableConsumers.SnapshotProgress snapshot)
            implements DurableConsumers.Status {}

    @Test
    void eachScrapeReadsTheStatusesOnceHoweverManyGaugesItHas() {
        List<String> names =
                IntStream.range(0, 50).mapToObj(i -> "consumer-" + i).toList();
        AtomicInteger reads = new AtomicInteger();
        ScrapedStatuses statuses = new ScrapedStatuses(() -> {
            int read = reads.incrementAndGet();
            return names.stream()
                    .<DurableConsumers.Status>map(name -> new Lagging(
                            name, DurableConsumers.State.ACTIVE, null, read, 0, null, Duration.ZERO, null, false, null))
                    .toList();
        });
        for (int scrape = 1; scrape <= 2; scrape++) {
            for (String gauge : List.of("lag", "age")) {
                for (String name : names) {
                    assertThat(statuses.value(gauge, name, status -> (double) status.lag()))
                            .isEqualTo(scrape);
                }
            }
        }
        assertThat(statuses.value("lag", "unknown", status -> 1)).isNaN();
    }
}
