package dev.observer.internal.sql;

/** The points on which the databases' lexers differ. */
public enum Syntax {
    /** {@code [name]} is an identifier. */
    BRACKET_NAMES,
    /** {@code `name`} is an identifier. */
    BACKTICK_NAMES,
    /** {@code $tag$…$tag$} is a string, and so is {@code E'…'} with backslash escapes. */
    DOLLAR_AND_ESCAPE_STRINGS,
    /** A backslash escapes the next character in every string. */
    BACKSLASH_ESCAPES,
    /** Double quotes enclose a string, so a backslash escapes there too. The lexer still gives it as a name. */
    DOUBLE_QUOTED_STRINGS,
    /** Block comments nest, and a carriage return ends a line comment. */
    NESTED_COMMENTS,
    /** {@code #} starts a line comment, and {@code --} does only before white space. */
    HASH_COMMENTS,
    /** What a block comment holds is read if it starts with {@code !} or {@code M!}, and perhaps a version. */
    EXECUTABLE_COMMENTS,
    /** {@code CREATE TRIGGER} holds statements, up to {@code ; END}. */
    TRIGGER_BODIES,
    /** A parameter may be written {@code $name(index)}, with any characters but white space in the index. */
    INDEXED_PARAMETERS,
    /** Parentheses hold statements, and so does all that follows {@code BEGIN ATOMIC}. */
    ATOMIC_BODIES
}
