package dev.observer.internal.entry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.Operation;
import dev.observer.SchemaChange;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.TableName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CoalescerTest {
    private static final TableName TABLE = new TableName("main", "t");
    private static final Layout LAYOUT = Layout.of(TABLE, List.of("id", "v"), List.of("id"), false);
    private static final Map<String, String> CONTEXT = Map.of("who", "ann");
    private static final int ROWS = Integer.getInteger("rows", 40_000);

    private final Coalescer coalescer = new Coalescer(1000, entry -> true);
    private long ordinal;

    private Entry change(Operation operation, Object[] before, Object[] after) {
        ordinal += 2;
        return new Entry.Change(ordinal, Instant.EPOCH, LAYOUT, operation, before, after, null, CONTEXT);
    }

    private Entry insert(long id) {
        return change(Operation.INSERT, null, new Object[] {id, "a"});
    }

    private Entry update(long id) {
        return change(Operation.UPDATE, new Object[] {id, "a"}, new Object[] {id, "b"});
    }

    private List<String> net(Chunk... chunks) {
        coalescer.add(List.of(chunks));
        List<String> texts = new ArrayList<>();
        for (Chunk chunk : coalescer.next()) {
            chunk.entries()
                    .forEach(entry -> texts.add(
                            entry instanceof Entry.Change change
                                    ? change.operation().name()
                                    : entry.getClass().getSimpleName()));
            texts.add(chunk.last() ? "end" : "more");
        }
        return texts;
    }

    private static Chunk chunk(boolean last, Entry... entries) {
        return new Chunk(1, 1, List.of(entries), last, 0);
    }

    @Test
    void aTruncateStandsForTheChangesBeforeIt() {
        assertThat(net(chunk(true, insert(1), update(2), change(Operation.TRUNCATE, null, null), insert(1), update(1))))
                .containsExactly("TRUNCATE", "INSERT", "end");
    }

    @Test
    void followsNoRowAcrossASchemaChange() {
        Entry insert = insert(1);
        ordinal += 2;
        Entry ddl = new Entry.Ddl(
                ordinal,
                Instant.EPOCH,
                SchemaChange.Kind.ALTERED,
                TABLE,
                null,
                List.of(),
                List.of(),
                true,
                null,
                false);
        assertThat(net(chunk(true, insert, ddl, update(1)))).containsExactly("INSERT", "Ddl", "UPDATE", "end");
    }

    @Test
    void aTransactionThatAGapCutsShortDoesNotEnd() {
        assertThat(net(
                        chunk(false, insert(1), update(1)),
                        Chunk.ofGap(LogPosition.after(1, 1), List.of(TABLE), "lost")))
                .containsExactly("INSERT", "more", "Gap", "end");
    }

    @Test
    void worksOutMoreThanItKeepsOnTheHeap() {
        for (long i = 0; i < 2L * ROWS; i++) {
            assertThat(net(chunk(false, i < ROWS ? insert(i) : update(2L * ROWS - 1 - i))))
                    .isEmpty();
        }
        coalescer.endTransaction();
        long id = 0;
        for (List<Chunk> batch = coalescer.next(); !batch.isEmpty(); batch = coalescer.next()) {
            for (Entry entry : batch.get(0).entries()) {
                Entry.Change change = (Entry.Change) entry;
                assertThat(List.of(change.operation(), change.after()[0], change.after()[1], change.context()))
                        .isEqualTo(List.of(Operation.INSERT, id++, "b", CONTEXT));
            }
        }
        assertThat(id).isEqualTo(ROWS);
    }
}
