package dev.observer.postgres;

import static dev.observer.support.Backend.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.Row;
import dev.observer.RowChange;
import dev.observer.contract.RepositoryFixture;
import dev.observer.support.OnDatabases;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

@OnDatabases(POSTGRES)
class PostgresRepositoryTest extends RepositoryFixture {

    enum Mood {
        CALM
    }

    @Test
    void stampsTheStatementsTimeAndNotTheTransactions() {
        startWithItems("observer.tables=item");
        app.transaction().executeWithoutResult(status -> {
            items.touch(1);
            items.touch(2);
        });

        assertThat(app.events(RowChange.class))
                .hasSize(2)
                .map(change -> change.after().get("updated_at"))
                .doesNotHaveDuplicates();
    }

    @Test
    void readsAStampBackWhereTheSessionHasAZoneOfItsOwn() {
        database.execute("CREATE TABLE s (id INTEGER PRIMARY KEY, updated_at TIMESTAMP)");
        startAlone("spring.datasource.hikari.connection-init-sql=SET TIME ZONE 'Asia/Tokyo'");

        assertRecent(table("s").insert(Map.of("id", 1)).get("updated_at", Instant.class));
    }

    @Test
    void writesARowBackAsItWasReadAndAsItsEventHasIt() {
        database.execute(
                "CREATE TYPE mood AS ENUM ('CALM')",
                "CREATE TABLE s (id uuid PRIMARY KEY DEFAULT gen_random_uuid(), m mood, doc jsonb, tags text[], ok boolean, bits bit(1), at timestamptz, day date, raw bytea, ratio float8)");
        startAlone("observer.tables=s");
        Row row = table("s")
                .insert(Map.of(
                        "m",
                        Mood.CALM,
                        "doc",
                        "{\"a\": 1}",
                        "tags",
                        List.of("x\"", "NULL"),
                        "ok",
                        true,
                        "bits",
                        "1",
                        "at",
                        Instant.EPOCH,
                        "day",
                        LocalDate.EPOCH,
                        "raw",
                        new byte[] {1},
                        "ratio",
                        1e-7));
        table("s").upsert(row);

        assertThat(app.events(RowChange.class)).map(RowChange::after).containsExactly(row, row);
    }

    @Test
    void refusesAColumnThatCannotHoldEpochMilliseconds() {
        database.execute("CREATE TABLE s (id INTEGER PRIMARY KEY, updated_at INTEGER)");
        startAlone();

        assertThatThrownBy(() -> table("s").insert(Map.of("id", 1)))
                .hasMessageContaining("Make it a timestamp or a bigint");
    }
}
