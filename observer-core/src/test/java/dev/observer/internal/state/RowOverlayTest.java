package dev.observer.internal.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RowOverlayTest {

    private static final Layout LAYOUT = Layout.of(new TableName("s", "t"), List.of("id", "n"), List.of("id"), false);

    private static final KeyOrder ASCENDING = new KeyOrder() {
        @Override
        public String signature() {
            return "id";
        }

        @Override
        public List<Integer> sort(List<List<Object>> keys) {
            assertThat(keys).hasSizeLessThanOrEqualTo(MOST_KEYS);
            return IntStream.range(0, keys.size())
                    .boxed()
                    .sorted(Comparator.comparing(i -> (Integer) keys.get(i).get(0)))
                    .toList();
        }
    };

    @Test
    void givesTheChangedRowsOfARangeInKeyOrder() throws SQLException {
        Random random = new Random(20270102);
        for (int changes : new int[] {0, 1, 30, 4000}) {
            TreeMap<Integer, Object[]> table = new TreeMap<>();
            random.ints(2000, 0, 5000).forEach(id -> table.put(id, new Object[] {id, 0}));
            List<Object[]> scanned =
                    List.copyOf(table.subMap(500, false, 4500, true).values());
            RowOverlay overlay = new RowOverlay(LAYOUT);
            for (int n = 1; n <= changes; n++) {
                int id = random.nextInt(5000);
                Object[] after = random.nextInt(4) == 0 ? null : new Object[] {id, n};
                overlay.replace(after == null ? table.remove(id) : table.put(id, after), after);
            }

            List<Object[]> rows = new ArrayList<>();
            overlay.applyInOrder(
                    found -> {
                        for (Object[] row : scanned) {
                            found.add(row);
                        }
                    },
                    ASCENDING,
                    List.of(500),
                    List.of(4500),
                    rows::add);

            assertThat(rows)
                    .containsExactlyElementsOf(
                            table.subMap(500, false, 4500, true).values());
        }
    }
}
