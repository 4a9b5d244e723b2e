package dev.observer.internal.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.internal.kafka.OutdatedKeys.RecordKey;
import dev.observer.internal.kafka.OutdatedKeys.Version;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OutdatedKeysTest {

    @ParameterizedTest
    @ValueSource(longs = {10, 1_000_000})
    void findsTheSameKeysInMemoryAndInFiles(long records) {
        List<RecordKey> found = new ArrayList<>();
        try (OutdatedKeys keys = new OutdatedKeys(records)) {
            List.of("gone ä", "sent again", "deleted", "moved")
                    .forEach(key -> keys.add(new RecordKey(0, key), Version.OUTDATED));
            keys.add(new RecordKey(0, "sent again"), Version.CURRENT);
            keys.add(new RecordKey(0, "deleted"), Version.TOMBSTONE);
            keys.add(new RecordKey(1, "moved"), Version.CURRENT);
            keys.add(new RecordKey(1, "came back"), Version.TOMBSTONE);
            keys.add(new RecordKey(1, "came back"), Version.OUTDATED);
            keys.forEach(found::add);
        }

        assertThat(found).containsExactlyInAnyOrder(new RecordKey(0, "gone ä"), new RecordKey(1, "came back"));
    }
}
