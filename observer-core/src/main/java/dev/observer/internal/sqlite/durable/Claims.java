package dev.observer.internal.sqlite.durable;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.entry.Fields;
import dev.observer.internal.selection.ColumnPattern;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.sqlite.driver.RawConnection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.util.DigestUtils;

/** Which tables the processes and consumers of a file want. Every process captures the union, and hides the union. */
public final class Claims {
    private static final Log LOG = LogFactory.getLog(Claims.class);
    private static final String ORIGIN = "A claim in the database file";

    private final StoredLogTables tables;
    private final Supplier<Selection> own;
    private volatile @Nullable Union union;

    private record Union(long epoch, long version, List<Selection> stored, Selection own, Selection all) {}

    Claims(StoredLogTables tables, Supplier<Selection> own) {
        this.tables = tables;
        this.own = own;
    }

    /** What to capture. It is the same object for as long as nothing changes. */
    @SuppressWarnings("ReferenceEquality")
    public Selection selection() {
        Union known = union;
        if (known == null) {
            return own.get();
        }
        return known.own() == own.get() ? known.all() : rejoin();
    }

    private synchronized Selection rejoin() {
        Union known = requireNonNull(union);
        return join(known.epoch(), known.version(), known.stored());
    }

    /** Must run under the write lock, before the triggers are checked. */
    void refresh(RawConnection sql, StoredLogTables.Meta meta) throws SQLException {
        Union known = union;
        if (known == null || known.epoch() != meta.epoch() || known.version() != meta.claims()) {
            List<Selection> stored = new ArrayList<>();
            for (RawConnection.Values claim :
                    sql.query(tables.sql("SELECT holder, patterns FROM @claim ORDER BY holder"))) {
                try {
                    stored.add(decode((byte[]) requireNonNull(claim.all().get(1))));
                } catch (RuntimeException damaged) {
                    LOG.error("The claim of \"" + claim.text(0)
                            + "\" is damaged, and is passed over until its holder starts again.");
                }
            }
            join(meta.epoch(), meta.claims(), stored);
        }
    }

    // Whole rows are logged, since only the reader knows whether it wants the key alone.
    private synchronized Selection join(long epoch, long version, List<Selection> stored) {
        Selection mine = own.get();
        List<Selection> parts = Stream.concat(Stream.of(mine), stored.stream()).toList();
        Selection all = new Selection(
                parts.stream()
                        .flatMap(part -> filters(part).stream())
                        .distinct()
                        .toList(),
                List.of(),
                List.of(),
                parts.stream()
                        .flatMap(part -> part.hidden().stream())
                        .distinct()
                        .toList());
        union = new Union(epoch, version, stored, mine, all);
        return all;
    }

    /** An instance's claim is named after its content, so that instances which want the same share it. */
    void renew(RawConnection sql, Selection selection, Duration lifetime) throws SQLException {
        put(
                sql,
                "instance:" + DigestUtils.md5DigestAsHex(encode(selection)),
                selection,
                System.currentTimeMillis() + lifetime.toMillis());
    }

    /** With no expiry it lasts until it is dropped. */
    public void put(RawConnection sql, String holder, Selection selection, @Nullable Long expiry) throws SQLException {
        byte[] patterns = encode(selection);
        if (sql.write(
                        tables.sql(
                                "UPDATE @claim SET expires_at = max(expires_at, ?) WHERE holder = ? AND patterns = ?"),
                        expiry,
                        holder,
                        patterns)
                == 0) {
            changed(sql, sql.write(tables.sql("REPLACE INTO @claim VALUES (?, ?, ?)"), holder, patterns, expiry));
        }
    }

    public void drop(RawConnection sql, String holder) throws SQLException {
        changed(sql, sql.write(tables.sql("DELETE FROM @claim WHERE holder = ?"), holder));
    }

    void dropLapsed(RawConnection sql) throws SQLException {
        changed(sql, sql.write(tables.sql("DELETE FROM @claim WHERE expires_at < ?"), System.currentTimeMillis()));
    }

    private void changed(RawConnection sql, long rows) throws SQLException {
        if (rows > 0) {
            sql.write(tables.sql("UPDATE @meta SET claims = claims + 1"));
        }
    }

    private static List<TableFilter> filters(Selection selection) {
        return selection.wanted().stream()
                .map(filter -> new TableFilter(
                        filter.included(),
                        Stream.concat(filter.excluded().stream(), selection.excluded().stream())
                                .toList()))
                .toList();
    }

    private static byte[] encode(Selection selection) {
        return Fields.encode(List.of(
                filters(selection).stream()
                        .map(filter -> List.of(texts(filter.included()), texts(filter.excluded())))
                        .distinct()
                        .toList(),
                texts(selection.hidden())));
    }

    private static List<String> texts(List<?> patterns) {
        return patterns.stream().map(Object::toString).distinct().sorted().toList();
    }

    private static Selection decode(byte[] bytes) {
        Fields claim = Fields.decode(bytes);
        return new Selection(
                claim.nested(0).stream()
                        .map(filter -> new TableFilter(patterns(filter, 0), patterns(filter, 1)))
                        .toList(),
                List.of(),
                List.of(),
                claim.list(1, String.class).stream()
                        .map(column -> ColumnPattern.parse(ORIGIN, column))
                        .toList());
    }

    private static List<TablePattern> patterns(Fields filter, int index) {
        return filter.list(index, String.class).stream()
                .map(table -> TablePattern.parse(ORIGIN, table))
                .toList();
    }
}
