package dev.observer.internal.postgres.driver;

import dev.observer.internal.sql.Syntax;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What PostgreSQL's SQL has beyond the standard's. */
public final class PostgresSyntax {

    public static final Set<Syntax> SYNTAX =
            Set.of(Syntax.DOLLAR_AND_ESCAPE_STRINGS, Syntax.NESTED_COMMENTS, Syntax.ATOMIC_BODIES);

    /** With standard_conforming_strings off. */
    public static final Set<Syntax> WITH_BACKSLASHES =
            Stream.concat(SYNTAX.stream(), Stream.of(Syntax.BACKSLASH_ESCAPES)).collect(Collectors.toUnmodifiableSet());

    private PostgresSyntax() {}
}
