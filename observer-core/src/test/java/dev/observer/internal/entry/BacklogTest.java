package dev.observer.internal.entry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.Operation;
import dev.observer.internal.config.Settings;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.TableName;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class BacklogTest {

    private static final Layout LAYOUT =
            Layout.of(new TableName("main", "t"), List.of("a", "b", "c", "d", "e"), List.of(), false);

    private static Object[] values(long number) {
        return new Object[] {
            number, number / 3.0, "ü\0" + "x".repeat((int) (number % 50)), new byte[] {(byte) number}, null
        };
    }

    @Property(seed = "1", tries = 50)
    void keepsOrderAndValuesAndNamesAllThatItDrops(@ForAll long seed) {
        Random random = new Random(seed);
        Backlog backlog = new Backlog(new Settings.Delivery(10, 2000, 500 + random.nextInt(3000)));
        long added = 0;
        long taken = 0;
        while (taken < 300) {
            for (int left = random.nextInt(12); left > 0; left--) {
                ChunkAssembler assembler = new ChunkAssembler(1, ++added, 10, backlog::add);
                assembler.add(new Entry.Change(
                        0, Instant.EPOCH, LAYOUT, Operation.INSERT, null, values(added), added, Map.of()));
                assembler.finish();
            }
            for (long left = Math.min(random.nextInt(12), added - taken); left > 0 && taken < added; left--) {
                Backlog.Taken next = backlog.poll();
                if (next.chunk().lastEntry() instanceof Entry.Change change) {
                    assertThat(change.after()).isEqualTo(values(taken + 1));
                    assertThat(next.count()).isEqualTo(taken + 1);
                } else {
                    assertThat(next.chunk().lastEntry().tables()).containsExactly(LAYOUT.table());
                    assertThat(next.count()).isEqualTo(next.chunk().transaction());
                }
                taken = next.count();
            }
        }
        assertThat(backlog.discard()).isEqualTo(added - taken);
    }
}
