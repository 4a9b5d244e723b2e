package dev.observer.internal.durable.listener;

import dev.observer.Operation;
import dev.observer.internal.delivery.Calls;
import dev.observer.internal.delivery.Dispatcher;
import dev.observer.internal.delivery.Events;
import dev.observer.internal.delivery.Lineage;
import dev.observer.internal.delivery.Listener;
import dev.observer.internal.durable.ListenerContext;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.TableFilter;
import java.lang.reflect.UndeclaredThrowableException;
import java.sql.Connection;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The methods that share a durable name.
 *
 * @param dispatchers makes a dispatcher to them
 * @param told how they learn that their tables may be wrong
 * @param perTable whether they can be sent a snapshot of some of their tables, and keep what they hold of the others
 * @param hears whether any of them is called for an operation on a table
 * @param transaction null if they run in none
 */
public record ListenerMethods(
        Supplier<Dispatcher> dispatchers,
        Unit largest,
        Unit smallest,
        Told told,
        boolean perTable,
        RootTables roots,
        BiPredicate<TableName, Operation> hears,
        @Nullable Transactions transaction) {

    /** The most that the methods take in one call, and the least that they can be given. */
    public enum Unit {
        EVENT,
        PART,
        BATCH
    }

    /** What they take for all their tables. */
    public enum Told {
        NOTHING,
        /** {@code ChangesMissed}, which must then stand for a migration too. */
        GAPS,
        /** Gaps and schema changes, by the same methods. */
        EVERYTHING
    }

    /** One listener that runs in no transaction, is told of no gap, and can take single events. */
    public static ListenerMethods of(Events events, TableFilter tables, Supplier<Listener> listeners, Unit largest) {
        return new ListenerMethods(
                () -> {
                    Dispatcher dispatcher = new Dispatcher(events);
                    dispatcher.add(tables, listeners.get());
                    return dispatcher;
                },
                largest,
                Unit.EVENT,
                Told.NOTHING,
                true,
                RootTables.NONE,
                (table, operation) -> true,
                null);
    }

    /** Cuts each gap down to the tables in which they may have missed something. */
    List<Chunk> withoutHarmlessGaps(List<Chunk> chunks) {
        if (chunks.stream().noneMatch(chunk -> chunk.entries().stream().anyMatch(Entry.Gap.class::isInstance))) {
            return chunks;
        }
        return Chunk.replacingEntries(chunks, (chunk, entry) -> {
            if (!(entry instanceof Entry.Gap gap) || gap.operations().isEmpty()) {
                return List.of(entry);
            }
            List<TableName> tables = gap.tablesFor(hears);
            return tables.isEmpty() ? List.of() : List.of(gap.with(tables));
        });
    }

    /** Returns what the methods threw, or null. Any thread may make a call. */
    @Nullable
    Throwable call(
            Dispatcher current, List<Chunk> piece, ListenerContext session, SqlFunction<Connection, ?> inTransaction) {
        session.attempting(piece);
        Lineage.attach(session.loops().lineageOfCall(piece));
        try (Calls.Call call = session.beginCall()) {
            Consumer<List<Chunk>> dispatch = chunks -> current.dispatch(chunks, () -> session.proceed(call));
            if (transaction == null) {
                dispatch.accept(piece);
            } else {
                transaction.run(session, connection -> piece, dispatch, inTransaction);
            }
            return null;
        } catch (RuntimeException | Error failure) {
            return failure instanceof UndeclaredThrowableException && failure.getCause() != null
                    ? failure.getCause()
                    : failure;
        } finally {
            Lineage.attach(null);
            Thread.interrupted();
        }
    }
}
