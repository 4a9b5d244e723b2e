package dev.observer.internal.include;

import static java.util.Objects.requireNonNull;

import dev.observer.Operation;
import dev.observer.Row;
import dev.observer.internal.dialect.Column;
import dev.observer.internal.dialect.TableInfo;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.SpillFile;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.RowFactory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The keys that a query has found. All but the last page wait in a temporary file. */
public final class KeyFile implements AutoCloseable {

    private static final int PAGE = 2000;

    private final Layout layout;
    private final RowFactory rows;
    private final SpillFile file = new SpillFile(Long.MAX_VALUE);
    private final List<Entry> page = new ArrayList<>();
    private long pagesInFile;

    KeyFile(TableInfo root, RowFactory rows) {
        List<String> key = root.key().stream().map(Column::name).toList();
        this.layout = Layout.of(root.name(), key, key, true);
        this.rows = rows;
    }

    void add(@Nullable Object[] key) {
        if (page.size() == PAGE) {
            try {
                file.offer(new Chunk(0, 0, List.copyOf(page), true, 0));
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
            pagesInFile++;
            page.clear();
        }
        page.add(new Entry.Change(page.size(), Instant.EPOCH, layout, Operation.SNAPSHOT, null, key, null, Map.of()));
    }

    /** It can be read once. */
    public void forEach(Consumer<Row> action) {
        String[] columns = layout.columns().toArray(new String[0]);
        Consumer<Entry> each = entry -> action.accept(rows.of(columns, requireNonNull(((Entry.Change) entry).after())));
        try {
            for (; pagesInFile > 0; pagesInFile--) {
                file.take().entries().forEach(each);
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        page.forEach(each);
    }

    @Override
    public void close() {
        file.clear();
    }
}
