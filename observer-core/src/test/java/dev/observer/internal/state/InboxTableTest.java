package dev.observer.internal.state;

import static dev.observer.internal.state.MemoryState.listener;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class InboxTableTest {

    @AutoClose
    private final MemoryState state = MemoryState.migrated();

    private final InboxTable inbox = new InboxTable(state);

    InboxTableTest() throws SQLException {
        new DeclarationTable(state).introduce(listener(InboxTable.CONSUMER, false, "t"));
        for (String key : List.of("a", "b", "c")) {
            accept(key);
        }
    }

    private boolean accept(String key) throws SQLException {
        return state.write(
                connection -> inbox.accept(connection, key, List.of("id-" + key, key, "type", "{}", "", 1L)));
    }

    private List<Long> ids() throws SQLException {
        return inbox.page(0, 10).stream().map(StoredDeadLetter::id).toList();
    }

    @Test
    void completesAMessageOnceAndRefusesItsKeyAfterwards() throws SQLException {
        for (boolean first : List.of(true, false)) {
            boolean completed = state.write(connection -> inbox.complete(connection, "a", "id-a"));
            assertThat(completed).isEqualTo(first);
        }

        assertThat(accept("a")).isFalse();
        assertThat(inbox.fresh(10)).map(InboxTable.Pending::key).containsExactly("b", "c");
    }

    @Test
    void idsRiseThoughAnotherInstancesClockWasAhead() throws SQLException {
        state.execute(
                "UPDATE @inbox SET state = 'FAILED', due_at = ? WHERE key = 'c'",
                Instant.parse("2200-01-01T00:00:00Z").toEpochMilli());
        inbox.giveUp("b", 1, "second");
        List<Long> before = ids();
        assertThat(inbox.page(before.get(0), 1)).map(StoredDeadLetter::error).containsExactly("second");
        for (long id : before) {
            assertThat(inbox.discard(id)).isTrue();
        }

        inbox.giveUp("a", 1, "third");

        assertThat(inbox.page(before.get(1), 10)).map(StoredDeadLetter::error).containsExactly("third");
    }

    @Test
    void skipMakesALetterOfEachFailingMessageAndRetryTakesOneBack() throws SQLException {
        inbox.tryAgainAt(5, "a", 1, "failing");
        inbox.tryAgainAt(5, "c", 1, "failing");

        assertThat(inbox.skip(new ConsumerTable(state).find(InboxTable.CONSUMER)))
                .isTrue();

        assertThat(ids()).hasSize(2).isSorted().doesNotHaveDuplicates();
        assertThat(inbox.page(ids().get(1), 1)).isEmpty();
        assertThat(inbox.retry(ids().get(1))).isTrue();
        assertThat(inbox.fresh(10)).map(InboxTable.Pending::key).containsExactly("b", "c");
        assertThat(inbox.count()).isOne();
    }
}
