package dev.observer.replica;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.DurableConsumers;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/**
 * Over random schemas, writes and DDL, a replica that reports itself well equals its source. And it is well unless a trigger
 * changes its rows. {@code -Dreplica.seeds=50} tries more.
 */
class ReplicaRandomSchemaTest {
    private static final long FIRST_SEED = 20261227;

    private final List<RandomTable> tables = new ArrayList<>();
    private Pair.Pairing pairing;
    private Pair pair;
    private Random random;

    static Stream<Arguments> cases() {
        return IntStream.range(0, Integer.getInteger("replica.seeds", 1))
                .boxed()
                .flatMap(round -> Stream.of(Pair.Pairing.values())
                        .map(pairing -> Arguments.of(pairing, FIRST_SEED + 4L * round + pairing.ordinal())));
    }

    @AfterEach
    void close() {
        pair.close();
    }

    @ParameterizedTest
    @MethodSource("cases")
    void aReplicaThatIsWellEqualsItsSource(Pair.Pairing databases, long seed) {
        pairing = databases;
        pair = new Pair(pairing);
        random = new Random(seed);
        createTables();
        pair.start("observer.replicas.r.tables=t*", "observer.delivery.max-batch-size=" + (1 + random.nextInt(60)));
        for (int step = 0; step < 50; step++) {
            RandomTable table = tables.get(random.nextInt(tables.size()));
            switch (random.nextInt(20)) {
                case 0, 1 -> alter(table);
                case 2 ->
                    attempt(
                            pairing.source == Pair.Kind.POSTGRES
                                    ? "TRUNCATE " + table.name() + " CASCADE"
                                    : "DELETE FROM " + table.name());
                case 3 -> pair.target.execute("CREATE INDEX i" + step + " ON " + table.name() + " (n)");
                case 4 -> sufferTrigger(table);
                // A later resync would hide a change that was replayed wrongly.
                case 5, 6, 7, 8 -> awaitEqual();
                default -> write(tables);
            }
        }
        awaitEqual();
    }

    private void createTables() {
        pair.target.execute("CREATE TABLE feed (id INTEGER)");
        while (tables.size() < 5) {
            RandomTable table = new RandomTable(tables, random);
            tables.add(table);
            run(pair.source, table.create(pairing.source));
            run(pair.target, table.create(pairing.target));
            if (random.nextInt(8) == 0) {
                run(pair.target, table.createHarmlessTrigger(pairing.target));
            }
        }
    }

    private void alter(RandomTable table) {
        boolean targetFirst = random.nextBoolean();
        Function<Pair.Kind, List<String>> alter = table.alter();
        if (targetFirst) {
            run(pair.target, alter.apply(pairing.target));
        }
        pair.app.execute(alter.apply(pairing.source).toArray(String[]::new));
        write(tables);
        if (!targetFirst) {
            run(pair.target, alter.apply(pairing.target));
        }
    }

    private void sufferTrigger(RandomTable table) {
        run(pair.target, table.createHarmfulTrigger(pairing.target));
        write(List.of(table));
        pair.app.awaitDelivery();
        TestApp.eventually(() -> {
            DurableConsumers.Status status = pair.app.status(Pair.REPLICA);
            if (status.state() == DurableConsumers.State.PAUSED) {
                assertThat(status.reason()).contains(RandomTable.HARMFUL, "column \"n\"");
            } else {
                assertWellAndEqual();
            }
        });
        pair.target.execute(table.dropHarmfulTrigger(pairing.target));
    }

    private void write(List<RandomTable> among) {
        attempt(Stream.generate(() -> among.get(random.nextInt(among.size())).write(pairing.source))
                .limit(1 + random.nextInt(14))
                .toArray(String[]::new));
    }

    /** In one transaction, and without those that the source refuses. */
    private void attempt(String... statements) {
        pair.app.transaction().executeWithoutResult(status -> {
            for (String sql : statements) {
                Object savepoint = status.createSavepoint();
                try {
                    pair.app.jdbc().update(sql);
                } catch (DataAccessException refused) {
                    assertThat(refused).hasMessageContaining("constraint");
                    status.rollbackToSavepoint(savepoint);
                }
            }
        });
    }

    private void awaitEqual() {
        pair.app.awaitDelivery();
        TestApp.eventually(this::assertWellAndEqual);
    }

    private void assertWellAndEqual() throws SQLException {
        DurableConsumers.Status status = pair.app.status(Pair.REPLICA);
        assertThat(status.state()).as(status.reason()).isEqualTo(DurableConsumers.State.ACTIVE);
        assertThat(rows(pair.target, pairing.target)).isEqualTo(rows(pair.source, pairing.source));
    }

    private List<String> rows(TestDatabase database, Pair.Kind kind) throws SQLException {
        try (Connection connection = database.connect()) {
            JdbcTemplate jdbc = new JdbcTemplate(new SingleConnectionDataSource(connection, true));
            return tables.stream()
                    .flatMap(table ->
                            jdbc.queryForList(table.select(kind)).stream().map(row -> table.name() + row))
                    .sorted()
                    .toList();
        }
    }

    private static void run(TestDatabase database, List<String> statements) {
        database.execute(statements.toArray(String[]::new));
    }
}
