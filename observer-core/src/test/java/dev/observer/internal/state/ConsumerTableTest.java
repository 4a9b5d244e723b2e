package dev.observer.internal.state;

import static dev.observer.internal.state.MemoryState.after;
import static dev.observer.internal.state.MemoryState.chunk;
import static dev.observer.internal.state.MemoryState.listener;
import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.DurableConsumers.State;
import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.log.Bookmark;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.state.ConsumerRecord.PausedBy;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ConsumerTableTest {

    @AutoClose
    private final MemoryState state = MemoryState.migrated();

    private final ConsumerControls controls = new ConsumerControls(state);
    private final ConsumerTable consumers = new ConsumerTable(state);

    ConsumerTableTest() throws SQLException {}

    private ConsumerRecord register(boolean snapshot, String... tables) throws SQLException {
        DeclarationTable declarations = new DeclarationTable(state);
        ConsumerSpec consumer = listener("index", snapshot, tables);
        declarations.introduce(consumer);
        if (!declarations.isStored(consumer)) {
            declarations.replace(consumer);
        }
        return stored();
    }

    private ConsumerRecord stored() throws SQLException {
        return consumers.find("index");
    }

    private boolean save(ConsumerRecord record, boolean mustAdvance) throws SQLException {
        return state.write(connection -> consumers.save(connection, record, mustAdvance));
    }

    @Test
    void theSameTablesInAnotherOrderAreNoNewDeclaration() throws SQLException {
        ConsumerRecord synced = register(true, "a", "b").at(new Bookmark(after(3), ""), StaleTables.NONE);
        consumers.save(synced);

        assertThat(register(true, "b", "a")).isEqualTo(synced);
        assertThat(register(true, "a", "b", "c").hasVersionOf(synced)).isFalse();
    }

    @Test
    void storesAnyNameExactly() throws SQLException {
        ConsumerSpec odd = listener("index", false, "\"a, b!\"", "c d]-[e", "\"é\n%20+\".*");
        new DeclarationTable(state).introduce(odd);

        assertThat(stored().declaration()).isEqualTo(Declaration.of(odd));
    }

    @Test
    void aCursorNeverGoesBackAndAFencedHolderSavesNothing() throws SQLException {
        ConsumerRecord held = register(false, "a");

        assertThat(save(held.at(after(2)), true)).isTrue();
        assertThat(save(held.at(after(2)), true)).isFalse();
        assertThat(save(held.at(after(1)), false)).isFalse();
        state.write(connection -> consumers.fence(connection, "index"));
        assertThat(save(held.at(after(3)), false)).isFalse();
        assertThat(stored().position()).isEqualTo(after(2));
    }

    @Test
    void afterAnOperatorsPauseTheHolderSavesOnlyItsCursor() throws SQLException {
        ConsumerRecord held = register(false, "a");
        controls.pause("index");

        assertThat(save(held.at(after(2)).in(State.RETRYING, "failed"), false)).isTrue();
        assertThat(save(held.at(after(3)).pausedAtGap("a gap"), false)).isFalse();

        assertThat(stored())
                .returns(after(2), ConsumerRecord::position)
                .returns(State.PAUSED, ConsumerRecord::state)
                .returns(PausedBy.OPERATOR, ConsumerRecord::pausedBy);
    }

    @Test
    void retryEndsAPauseAtAGapWhateverItsReasonSaysButNotAnOperators() throws SQLException {
        DeadLetters letters = new DeadLetterTable(state, "index");
        consumers.save(register(false, "a").pausedAtGap("an operator has paused it"));
        letters.retryAll();
        assertThat(stored().state()).isEqualTo(State.ACTIVE);

        consumers.save(stored().pausedAtGap("a gap"));
        assertThat(controls.pause("index")).isTrue();
        assertThat(controls.pause("index")).isFalse();
        letters.retryAll();
        assertThat(stored().reason()).isEqualTo("an operator has paused it, and a gap");

        controls.resume("index");
        assertThat(stored().awaitsOperator()).isFalse();
    }

    @Test
    void aRequestThatComesDuringASnapshotOutlastsIt() throws SQLException {
        register(true, "a", "b");
        TableName odd = new TableName("main", "b\", \".");
        controls.requestSnapshot("index", List.of(new TableName("main", "a")));
        ConsumerRecord held = stored();
        consumers.save(held);
        controls.requestSnapshot("index", List.of(odd));

        consumers.save(held.at(new Bookmark(after(3), ""), StaleTables.NONE));

        assertThat(stored().stale()).isEqualTo(StaleTables.unsent(List.of(odd)));
        assertThat(stored().hasVersionOf(held)).isFalse();
    }

    @Test
    void removingAConsumerDeletesAllThatIsItsOwnAndNothingElse() throws SQLException {
        for (String name : List.of("index", "other")) {
            new DeclarationTable(state).introduce(listener(name, true, "a"));
            new DeadLetterTable(state, name).park(chunk(1), "failed", consumers.find(name));
            new FailureTable(state, name).noteLater(chunk(2), "failing");
        }

        controls.remove("index");

        for (String table : List.of("consumer", "dead_letter", "failure")) {
            assertThat(state.count(table)).as(table).isOne();
        }
    }
}
