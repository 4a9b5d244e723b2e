package dev.observer.internal.entry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.Operation;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.TableName;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class NetTransactionTest {
    private static final Layout LAYOUT = Layout.of(new TableName("s", "t"), List.of("id", "v"), List.of("id"), false);

    private static Object[] row() {
        return new Object[] {1L, List.of(new byte[] {1})};
    }

    @Test
    void followsARowThatHoldsAnArrayOfByteStrings() {
        try (NetTransaction entries = new NetTransaction()) {
            entries.add(new Entry.Change(2, Instant.EPOCH, LAYOUT, Operation.INSERT, null, row(), null, Map.of()));
            entries.add(new Entry.Change(4, Instant.EPOCH, LAYOUT, Operation.DELETE, row(), null, null, Map.of()));

            assertThat(entries.net(1)).isNull();
            assertThat(entries.net(2)).isNull();
        }
    }
}
