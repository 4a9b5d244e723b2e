package dev.observer.internal.sqlite.durable;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.selection.Selection;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.state.Claim;
import dev.observer.internal.state.ClaimConversion;
import dev.observer.internal.state.ClaimTable;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Which tables the processes and consumers of a file want. Every process captures the union, and hides the union. */
public final class Claims {
    private static final Log LOG = LogFactory.getLog(Claims.class);

    private final StoredLogTables tables;
    private final ClaimTable table;
    private final Supplier<Selection> own;
    private volatile @Nullable Union union;

    private record Union(long epoch, long version, List<Claim> stored, Selection own, Selection all) {}

    Claims(StoredLogTables tables, Supplier<Selection> own) {
        this.tables = tables;
        this.table = new ClaimTable(tables.schema());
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
            List<Claim> stored = new ArrayList<>();
            table.all(sql.connection()).forEach((holder, patterns) -> {
                try {
                    // A backup that has been put back is migrated only when this transaction commits.
                    stored.addAll(
                            meta.isOutdated() ? ClaimConversion.decode(patterns) : List.of(Claim.decode(patterns)));
                } catch (RuntimeException damaged) {
                    LOG.error("The claim of \"" + holder
                            + "\" is damaged, and is passed over until its holder starts again.");
                }
            });
            join(meta.epoch(), meta.claims(), stored);
        }
    }

    // Whole rows are logged, since only the reader knows whether it wants the key alone.
    private synchronized Selection join(long epoch, long version, List<Claim> stored) {
        Selection mine = own.get();
        List<Claim> claims =
                Stream.concat(Claim.of(mine).stream(), stored.stream()).toList();
        Selection all = new Selection(
                claims.stream().map(Claim::filter).distinct().toList(),
                List.of(),
                List.of(),
                Stream.concat(mine.hidden().stream(), stored.stream().flatMap(claim -> claim.unlogged().stream()))
                        .distinct()
                        .toList());
        union = new Union(epoch, version, stored, mine, all);
        return all;
    }

    void renew(RawConnection sql, Selection selection, Duration retention, Duration lifetime) throws SQLException {
        for (Claim claim : Claim.of(selection)) {
            changed(sql, table.renew(sql.connection(), claim, retention, lifetime));
        }
    }

    /** Gives a durable consumer exactly these claims. */
    public void keep(RawConnection sql, String consumer, List<Claim> claims) throws SQLException {
        changed(sql, table.keep(sql.connection(), consumer, claims));
    }

    void dropLapsed(RawConnection sql) throws SQLException {
        changed(sql, table.dropLapsed(sql.connection()));
    }

    private void changed(RawConnection sql, boolean any) throws SQLException {
        if (any) {
            sql.write(tables.sql("UPDATE @meta SET claims = claims + 1"));
        }
    }
}
