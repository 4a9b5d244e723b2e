package dev.observer.internal.postgres.driver;

import dev.observer.internal.sql.Syntax;
import java.util.Set;

/** What PostgreSQL's SQL has beyond the standard's. */
public final class PostgresSyntax {

    public static final Set<Syntax> SYNTAX =
            Set.of(Syntax.DOLLAR_AND_ESCAPE_STRINGS, Syntax.NESTED_COMMENTS, Syntax.ATOMIC_BODIES);

    private PostgresSyntax() {}
}
