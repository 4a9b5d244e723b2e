package dev.observer.postgres;

import static dev.observer.support.Backend.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.contract.InboxFixture;
import dev.observer.support.OnDatabases;
import dev.observer.support.TestApp;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@OnDatabases(POSTGRES)
class PostgresInboxTest extends InboxFixture {
    private static final int BACKLOG = 600;

    @ParameterizedTest
    @ValueSource(ints = {0, 2000})
    void aBacklogIsNotReadForEachMessageThoughTheStatisticsKnowNothingOfIt(int completed) {
        startLedger("spring.datasource.hikari.maximum-pool-size=1");
        database.execute("ALTER TABLE " + table() + " SET (autovacuum_enabled = off)");
        inbox.accept("first", new Payment(2, false));
        app.awaitDelivery();
        database.execute(copies("old", completed, "COMPLETED", "due_at"), "VACUUM ANALYZE " + table());
        // Enough for the server to keep a plan.
        for (int i = 0; i < 12; i++) {
            inbox.accept("quiet" + i, new Payment(2, false));
        }
        app.awaitDelivery();

        database.execute(copies("new", BACKLOG, "PENDING", "0"));
        TestApp.eventually(() -> assertThat(balances()).containsExactly(0, 13 + BACKLOG, 0));
        app.close();

        // A backend reports its counts when it ends, at the latest.
        String counts = " FROM pg_stat_user_tables WHERE relname = 'observer$inbox'";
        TestApp.eventually(() -> assertThat(database.jdbc().queryForObject("SELECT n_tup_upd" + counts, Long.class))
                .isEqualTo(13 + BACKLOG));
        assertThat(database.jdbc().queryForObject("SELECT seq_tup_read + idx_tup_fetch" + counts, Long.class))
                .isLessThan(20L * BACKLOG);
    }

    private String copies(String prefix, int count, String state, String dueAt) {
        return """
                INSERT INTO %1$s (id, key, type, body, trace, at, state, due_at)
                SELECT n, '%2$s' || n, type, body, trace, at, '%3$s', %4$s
                FROM %1$s, generate_series(1, %5$d) n WHERE key = 'first'""".formatted(table(), prefix, state, dueAt, count);
    }

    private String table() {
        return database.messageTable("inbox");
    }
}
