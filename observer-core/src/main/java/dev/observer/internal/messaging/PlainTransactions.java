package dev.observer.internal.messaging;

import dev.observer.internal.jdbc.TransactionTracker;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.dao.InvalidDataAccessApiUsageException;

/** Finds the calling thread's transaction where the application has opened it on a connection, and not through Spring. */
final class PlainTransactions {

    private PlainTransactions() {}

    /** The one that a message belongs to, if any. A message is refused where that would be a guess. */
    static @Nullable TransactionTracker toWriteIn(Predicate<TransactionTracker> eligible) {
        List<TransactionTracker> open = open(eligible);
        List<TransactionTracker> writing =
                open.stream().filter(TransactionTracker::hasWritten).toList();
        List<TransactionTracker> candidates = writing.isEmpty() ? open : writing;
        if (candidates.size() > 1) {
            throw refusal(candidates.size() + " JDBC transactions open, and a message can be part of only one.", "");
        }
        if (!candidates.isEmpty() && candidates.get(0).mayBeOnlyACursor()) {
            throw refusal(
                    "a JDBC transaction open that has only read, so a message in it might never be committed.",
                    " Or write first; or, if it is only to read, call setReadOnly(true) on its connection.");
        }
        return candidates.isEmpty() ? null : candidates.get(0);
    }

    /** The one whose messages the caller must see, if any. */
    static @Nullable TransactionTracker toReadIn(Predicate<TransactionTracker> eligible) {
        List<TransactionTracker> writing = open(eligible.and(TransactionTracker::hasWritten));
        return writing.size() == 1 ? writing.get(0) : null;
    }

    private static List<TransactionTracker> open(Predicate<TransactionTracker> eligible) {
        try {
            return TransactionTracker.ofThisThread().stream().filter(eligible).toList();
        } catch (SQLException failure) {
            throw new DataAccessResourceFailureException("A connection that this thread has open is broken", failure);
        }
    }

    private static InvalidDataAccessApiUsageException refusal(String cause, String otherRemedy) {
        return new InvalidDataAccessApiUsageException("This thread has " + cause
                + " Store the message in a transaction of Spring's, with @Transactional or a TransactionTemplate."
                + otherRemedy);
    }
}
