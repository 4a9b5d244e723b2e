package dev.observer.benchmark;

import dev.observer.DatabaseObserver;
import dev.observer.support.TestApp;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Random;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.Assert;
import org.springframework.util.ObjectUtils;

/** A Boot application on a table of orders, with the starter or with only the bare pool. */
final class App implements AutoCloseable {
    private static final AtomicLong IDS = new AtomicLong(1_000_000);

    private final ConfigurableApplicationContext context;
    private final DataSource dataSource;
    private final Counter counter;

    /** Each setting is a property, a bean, or the class of a bean. A {@link Counter} among them replaces the live one. */
    App(String url, Object... settings) {
        SpringApplicationBuilder builder = new SpringApplicationBuilder(TestApp.Infrastructure.class)
                .web(WebApplicationType.NONE)
                .bannerMode(Banner.Mode.OFF)
                .registerShutdownHook(false)
                .properties(
                        "spring.datasource.url=" + url,
                        "spring.datasource.hikari.maximum-pool-size=16",
                        "spring.datasource.hikari.minimum-idle=1",
                        "spring.flyway.enabled=false",
                        "logging.level.root=error",
                        "observer.tables=orders");
        counter = Stream.of(settings)
                .filter(Counter.class::isInstance)
                .map(Counter.class::cast)
                .findFirst()
                .orElseGet(Counter.Live::new);
        for (Object setting : Stream.concat(Stream.of(settings), Stream.of(counter))
                .distinct()
                .toList()) {
            if (setting instanceof String property) {
                builder.properties(property);
            } else if (setting instanceof Class<?> source) {
                builder.sources(source);
            } else {
                builder.initializers(starting ->
                        starting.getBeanFactory().registerSingleton(ObjectUtils.identityToString(setting), setting));
            }
        }
        context = builder.run();
        dataSource = context.getBean(DataSource.class);
    }

    static App bare(String url) {
        return new App(url, "observer.enabled=false");
    }

    static String table(String name, boolean sqlite) {
        return "CREATE TABLE " + name + " (id " + (sqlite ? "INTEGER" : "BIGINT")
                + " PRIMARY KEY, customer TEXT, quantity INTEGER, price DOUBLE PRECISION, note TEXT)";
    }

    static long nextIds(int count) {
        return IDS.getAndAdd(count);
    }

    DataSource dataSource() {
        return dataSource;
    }

    <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    void publishEvent(Object event) {
        context.publishEvent(event);
    }

    JdbcTemplate jdbc() {
        return bean(JdbcTemplate.class);
    }

    Counter counter() {
        return counter;
    }

    /** Each transaction borrows a connection and prepares its statement, as JdbcTemplate would. One row is in autocommit mode. */
    void insert(String table, int transactions, int rows) throws SQLException {
        for (int i = 0; i < transactions; i++) {
            try (Connection connection = dataSource.getConnection()) {
                connection.setAutoCommit(rows == 1);
                insert(connection, table, nextIds(rows), rows);
                if (rows > 1) {
                    connection.commit();
                }
            }
        }
    }

    /** As {@link #insert(String, int, int)}, but through JdbcTemplate, with an INSERT that binds one value. */
    void insertOneValue(int transactions, int rows) {
        JdbcTemplate jdbc = jdbc();
        TransactionTemplate transaction = new TransactionTemplate(bean(PlatformTransactionManager.class));
        String insert = "INSERT INTO orders VALUES (?, 'customer', 3, 9.5, 'a note of ordinary length')";
        for (int i = 0; i < transactions; i++) {
            long first = nextIds(rows);
            LongStream ids = LongStream.range(first, first + rows);
            if (rows == 1) {
                jdbc.update(insert, first);
            } else if (rows <= 10) {
                transaction.executeWithoutResult(status -> ids.forEach(id -> jdbc.update(insert, id)));
            } else {
                transaction.executeWithoutResult(status -> jdbc.batchUpdate(
                        insert, ids.mapToObj(id -> new Object[] {id}).toList()));
            }
        }
    }

    /** One statement that inserts so many rows, on SQLite or PostgreSQL. */
    static String bulkInsert(String table, long firstId, int rows) {
        return ("WITH RECURSIVE n(i) AS (SELECT CAST(%d AS BIGINT) UNION ALL SELECT i + 1 FROM n WHERE i < %d)"
                        + " INSERT INTO %s SELECT i, 'customer ' || i, 3, 9.5, 'a note of ordinary length' FROM n")
                .formatted(firstId, firstId + rows - 1, table);
    }

    /** A JSON document of 50 KB. */
    static String document() {
        Random random = new Random(1);
        StringJoiner items = new StringJoiner(",", "[", "]");
        while (items.length() < 50_000) {
            items.add("{\"id\":%d,\"name\":\"%s\",\"tags\":[\"a\",\"b\"]}"
                    .formatted(random.nextInt(1_000_000), Long.toString(random.nextLong(), 36)));
        }
        return items.toString();
    }

    /** More than ten rows go as a JDBC batch. */
    static void insert(Connection connection, String table, long firstId, int rows) throws SQLException {
        try (PreparedStatement insert = connection.prepareStatement(
                "INSERT INTO " + table + " (id, customer, quantity, price, note) VALUES (?, ?, ?, ?, ?)")) {
            for (long id = firstId; id < firstId + rows; id++) {
                insert.setLong(1, id);
                insert.setString(2, "customer " + id);
                insert.setInt(3, 3);
                insert.setDouble(4, 9.5);
                insert.setString(5, "a note of ordinary length");
                if (rows > 10) {
                    insert.addBatch();
                } else {
                    insert.executeUpdate();
                }
            }
            if (rows > 10) {
                insert.executeBatch();
            }
        }
    }

    /** Reads rows by key. The table must have one with the id -1. */
    void read(String table, int times) throws SQLException {
        for (int i = 0; i < times; i++) {
            try (Connection connection = dataSource.getConnection();
                    PreparedStatement select =
                            connection.prepareStatement("SELECT * FROM " + table + " WHERE id = ?")) {
                select.setLong(1, -1);
                try (ResultSet row = select.executeQuery()) {
                    Assert.state(row.next() && row.getString(2) != null, "the row is missing");
                }
            }
        }
    }

    /** Seconds from the first write until the listener has heard the last, or for a bare pool until the last commit. */
    double timeToListener(int transactions, int rows) throws Exception {
        long expected = counter.heard.get() + (long) transactions * rows;
        return Rounds.seconds(() -> {
            insert("orders", transactions, rows);
            if (awaitDelivery()) {
                Assert.state(counter.heard.get() == expected, "changes were lost");
            }
        });
    }

    /** False for a bare pool. */
    boolean awaitDelivery() {
        DatabaseObserver observer =
                context.getBeanProvider(DatabaseObserver.class).getIfAvailable();
        Assert.state(observer == null || observer.awaitDelivery(Duration.ofMinutes(5)), "delivery is stuck");
        return observer != null;
    }

    @Override
    public void close() {
        context.close();
    }
}
