package dev.observer.benchmark;

import io.debezium.embedded.Connect;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.springframework.util.Assert;

/** Debezium's embedded engine on the table of orders. It hands over Connect's own records, which spares it JSON. */
final class Debezium implements AutoCloseable {

    static final Map<String, String> TUNED = Map.of(
            "poll.interval.ms",
            "1",
            "max.batch.size",
            "8192",
            "max.queue.size",
            "32768",
            "record.processing.threads",
            "1");

    private final DebeziumEngine<ChangeEvent<SourceRecord, SourceRecord>> engine;
    private final Thread thread;
    private final Counter counter = new Counter();

    /** It goes on where the last one with that name stopped. */
    Debezium(Map<String, String> connector, Map<String, String> tuning) throws IOException {
        Path offsets = Files.createDirectories(Path.of("target", "offsets")).resolve(connector.get("name"));
        Properties settings = new Properties();
        settings.putAll(Map.of(
                "offset.storage.file.filename",
                offsets.toString(),
                "database.hostname",
                "127.0.0.1",
                "database.password",
                "",
                "topic.prefix",
                connector.get("name"),
                "snapshot.mode",
                Files.exists(offsets) ? "recovery" : "no_data"));
        settings.putAll(connector);
        settings.putAll(tuning);
        engine = DebeziumEngine.create(Connect.class)
                .using(settings)
                .notifying(event -> {
                    if (event.value().key() instanceof Struct key
                            && key.schema().field("id") != null) {
                        counter.hear(key.getInt64("id"));
                    }
                })
                .build();
        thread = new Thread(engine, "peer");
        thread.start();
    }

    Counter counter() {
        return counter;
    }

    /** Writes until it has heard the row that was written last. */
    void awaitStream(App writer) throws Exception {
        AtomicLong lastHeard = new AtomicLong(-1);
        counter.onId = lastHeard::set;
        long written = -2;
        for (int i = 0; lastHeard.get() != written; i++) {
            Assert.state(i < 600, "Debezium hears nothing");
            if (lastHeard.get() < 0) {
                written = App.nextIds(1);
                try (Connection connection = writer.dataSource().getConnection()) {
                    App.insert(connection, "orders", written, 1);
                }
            }
            TimeUnit.MILLISECONDS.sleep(100);
        }
        counter.onId = id -> {};
    }

    @Override
    public void close() throws IOException, InterruptedException {
        engine.close();
        thread.join();
    }
}
