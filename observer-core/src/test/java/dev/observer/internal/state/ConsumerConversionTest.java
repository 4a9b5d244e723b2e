package dev.observer.internal.state;

import static dev.observer.internal.state.MemoryState.after;
import static dev.observer.internal.state.MemoryState.chunk;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.entry.ChunkCodec;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.state.ConsumerRecord.PausedBy;
import dev.observer.internal.state.ConsumerTable.Note;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConsumerConversionTest {

    @AutoClose
    private final MemoryState state = MemoryState.inFormatOne();

    private final ConsumerTable consumers = new ConsumerTable(state);

    ConsumerConversionTest() throws SQLException {}

    /** With its cursor after transaction 5. */
    private void oldConsumer(String name, String tables, boolean snapshot) throws SQLException {
        state.execute(
                "INSERT INTO @consumer VALUES (?, ?, ?, 0, 7, 5, ?, '', 3, 'ACTIVE', NULL, 0)",
                name,
                tables,
                snapshot,
                LogPosition.END);
    }

    private void oldLetter(String consumer, long transaction, String text) throws SQLException {
        state.execute(
                "INSERT INTO @dead_letter VALUES (?, 7, ?, 0, ?, 50, 1, ?)",
                consumer,
                transaction,
                text,
                ChunkCodec.encode(chunk(transaction)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"t", "s.t*", "a]b", "[a]", "a\"b", "a b", "\"a]-[b\"", "s.\"a, \"\"b][\""})
    void anUnchangedListenerIsNotRedeclared(String table) throws SQLException {
        oldConsumer("index", "[" + table + ", u]-[][v*]-[" + table + ", v1]", true);
        state.migrate();
        ConsumerRecord converted = consumers.find("index");
        TablePattern pattern = TablePattern.parse("test", table);

        assertThat(new DeclarationTable(state)
                        .isStored(new ConsumerSpec(
                                ConsumerSpec.Kind.LISTENER,
                                "index",
                                List.of(
                                        new TableFilter(List.of(pattern, TablePattern.parse("test", "u")), List.of()),
                                        new TableFilter(
                                                List.of(TablePattern.parse("test", "v*")),
                                                List.of(pattern, TablePattern.parse("test", "v1")))),
                                true)))
                .isTrue();

        assertThat(consumers.find("index")).isEqualTo(converted).returns(StaleTables.NONE, ConsumerRecord::stale);
    }

    @Test
    void addedTablesAreOwedAGapOnlyIfTheCursorHasMovedSince() throws SQLException {
        oldConsumer("moved", "[t]-[]\nwidened at " + after(4).position(), false);
        oldConsumer("snapshot", "[t]-[]\nwidened at " + after(5).position(), true);
        oldConsumer("still", "[t]-[]\nwidened at " + after(5).position() + "\nleft out [u]-[]", false);

        state.migrate();

        assertThat(consumers.all())
                .map(ConsumerRecord::stale)
                .containsExactly(StaleTables.ALL, StaleTables.ALL, StaleTables.NONE);
        assertThat(new DeclarationTable(state).history("still").earlier()).hasToString("[u]");
    }

    @Test
    void tellsAnOperatorsPauseFromAGaps() throws SQLException {
        for (String name : List.of("active", "gap", "operator")) {
            oldConsumer(name, "[t]-[]", false);
        }
        String pause =
                "UPDATE @consumer SET state = 'PAUSED', awaits_operator = 1, reason = ?, token = ? WHERE name = ?";
        state.execute(pause, "changes were missed", 3, "gap");
        state.execute(pause, "an operator has paused it, and changes were missed", (2L << 32) + 3, "operator");

        state.migrate();

        assertThat(consumers.all())
                .map(ConsumerRecord::pausedBy, ConsumerRecord::token, ConsumerRecord::revision)
                .containsExactly(tuple(null, 3L, 0L), tuple(PausedBy.GAP, 3L, 0L), tuple(PausedBy.OPERATOR, 3L, 2L));
    }

    @Test
    void movesEachKindOfNoteAndCanBeRepeated() throws SQLException {
        oldConsumer("index", "[t]-[]", false);
        oldLetter("resnapshot:index", 6, "\"main\".\"t\"");
        for (String kind : List.of("destination", "excluding", "without", "failing")) {
            oldLetter(kind + ":index", 6, kind);
            oldLetter(kind + ":removed", 6, kind);
        }
        state.migrate();
        List<ConsumerRecord> converted = consumers.all();

        state.execute("UPDATE @meta SET format = 2");
        state.migrate();

        assertThat(consumers.all()).isEqualTo(converted);
        assertThat(consumers.note("index", Note.DESTINATION)).hasValue("destination");
        assertThat(consumers.note("index", Note.MATCHED_EXCLUSIONS)).hasValue("excluding");
        assertThat(consumers.note("index", Note.EXCLUDED_TABLES)).hasValue("without");
        assertThat(converted.get(0).stale().unsent()).containsExactly(new TableName("main", "t"));

        assertThat(new FailureTable(state, "index").skipped())
                .isEqualTo(Map.of(FailureTable.positionOf(chunk(6)), true));
        assertThat(state.count("dead_letter")).isZero();
    }

    @Test
    void lettersKeepTheirIdsUnlessTwoHadTheSame() throws SQLException {
        oldConsumer("index", "[t]-[]", false);
        for (long transaction : List.of(1, 2, 1001)) {
            oldLetter("index", transaction, "failed");
        }
        state.migrate();
        DeadLetterTable letters = new DeadLetterTable(state, "index");

        letters.park(chunk(2000), "failed", consumers.find("index"));

        assertThat(letters.page(0, 10))
                .map(StoredDeadLetter::id, letter -> letter.chunk().transaction())
                .containsExactly(tuple(50_001L, 1L), tuple(50_002L, 2L), tuple(50_003L, 1001L), tuple(50_004L, 2000L));
    }
}
