package dev.observer.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.observer.repository.StampingRepositories;
import dev.observer.repository.StampingRepository;
import dev.observer.support.ContractTest;
import dev.observer.support.TestApp;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.stream.Stream;

/** A repository of items. */
public abstract class RepositoryFixture extends ContractTest {

    protected TestApp app;

    protected StampingRepository items;

    protected void startWithItems(Object... settings) {
        String time = database.timeTypes().get(0);
        database.execute(
                "CREATE TABLE item (id " + database.generatedKey() + ", name VARCHAR(40) UNIQUE, created_at " + time
                        + " NULL, updated_at " + time + " NULL)",
                "INSERT INTO item (name) VALUES ('a'), ('b')");
        backdate();
        startAlone(settings);
        items = table("item");
    }

    protected void startAlone(Object... settings) {
        app = start(Stream.concat(Stream.of("observer.tables="), Stream.of(settings))
                .toArray());
    }

    protected StampingRepository table(String name) {
        return app.bean(StampingRepositories.class).table(name);
    }

    protected void backdate() {
        database.execute("UPDATE item SET created_at = '2020-06-01 00:00:00', updated_at = '2020-06-01 00:00:00'");
    }

    protected static void assertRecent(Instant time) {
        assertThat(time).isCloseTo(Instant.now(), within(1, ChronoUnit.MINUTES));
    }
}
