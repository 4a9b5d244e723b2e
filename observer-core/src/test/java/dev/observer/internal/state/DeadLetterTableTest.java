package dev.observer.internal.state;

import static dev.observer.internal.state.MemoryState.after;
import static dev.observer.internal.state.MemoryState.chunk;
import static dev.observer.internal.state.MemoryState.listener;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class DeadLetterTableTest {

    @AutoClose
    private final MemoryState state = MemoryState.migrated();

    private final ConsumerControls controls = new ConsumerControls(state);
    private final ConsumerTable consumers = new ConsumerTable(state);
    private final DeadLetterTable letters = new DeadLetterTable(state, "index");
    private final ConsumerRecord held;

    DeadLetterTableTest() throws SQLException {
        new DeclarationTable(state).introduce(listener("index", false, "t"));
        held = consumers.find("index");
    }

    private boolean park(long transaction) throws SQLException {
        return letters.park(chunk(transaction), "failed", held.at(after(transaction)));
    }

    @Test
    void idsRiseAndAreNeverUsedAgain() throws SQLException {
        park(1);
        park(2);
        assertThat(letters.discard(2)).isTrue();
        park(3);

        assertThat(letters.page(0, 10)).map(StoredDeadLetter::id).containsExactly(1L, 3L);
        assertThat(letters.page(1, 1))
                .map(letter -> letter.chunk().transaction())
                .containsExactly(3L);
        assertThat(letters.discard(2)).isFalse();
        assertThat(letters.retry(2)).isFalse();
    }

    @Test
    void parksAndMovesTheCursorBothOrNeither() throws SQLException {
        assertThat(park(1)).isTrue();
        controls.pause("index");
        assertThat(park(2)).isFalse();

        assertThat(letters.count()).isOne();
        assertThat(consumers.find("index").position()).isEqualTo(after(1));
    }

    @Test
    void aLetterThatFailsAgainKeepsItsIdUnlessItWasDiscardedMeanwhile() throws SQLException {
        park(1);
        park(2);
        letters.retryAll();
        List<StoredDeadLetter> due = letters.due();
        letters.discard(1);

        for (StoredDeadLetter letter : due) {
            letters.parkAgain(letter, "again");
        }

        assertThat(letters.due()).isEmpty();
        assertThat(letters.page(0, 10))
                .map(StoredDeadLetter::id, StoredDeadLetter::error)
                .containsExactly(tuple(2L, "again"));
    }

    @Test
    void skipsTheOldestFailureThatTheCursorHasNotPassed() throws SQLException {
        FailureTable failures = new FailureTable(state, "index");
        for (long transaction : List.of(3, 1, 2)) {
            failures.noteLater(chunk(transaction), "failing");
        }

        assertThat(letters.skip(held.at(after(1)))).isTrue();
        failures.noteLater(chunk(2), "failing otherwise");

        assertThat(failures.skipped())
                .isEqualTo(Map.of(
                        FailureTable.positionOf(chunk(1)),
                        false,
                        FailureTable.positionOf(chunk(2)),
                        true,
                        FailureTable.positionOf(chunk(3)),
                        false));
        assertThat(letters.failing(held.at(after(1))))
                .map(StoredDeadLetter::error)
                .hasValue("failing otherwise");
        assertThat(letters.skip(held.at(after(3)))).isFalse();
    }
}
