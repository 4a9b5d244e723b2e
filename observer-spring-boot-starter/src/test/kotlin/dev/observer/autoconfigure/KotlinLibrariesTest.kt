package dev.observer.autoconfigure

import dev.observer.Change
import dev.observer.ChangeListener
import dev.observer.examples.OrderId
import dev.observer.examples.Purchase
import dev.observer.messaging.OutboxListener
import dev.observer.support.Jvm
import dev.observer.support.SqliteDatabase
import org.assertj.core.api.Assertions.assertThatThrownBy
import org.junit.jupiter.api.Test

class KotlinLibrariesTest {
    class Suspending {
        @ChangeListener suspend fun on() {}
    }

    class OfValueClass {
        @OutboxListener fun on(id: OrderId) {}
    }

    class OfDataClass {
        @ChangeListener(tables = ["orders"]) fun on(change: Change<Purchase>) {}
    }

    @Test fun namesTheMissingCoroutines() = refuses("kotlinx-coroutines", Suspending::class.java)

    @Test fun namesTheMissingReflection() = refuses("kotlin-reflect", OfValueClass::class.java, OfDataClass::class.java)

    private fun refuses(library: String, vararg listeners: Class<*>) =
        Jvm.without(library, Refused::class.java, library, *listeners.map { it.name }.toTypedArray()).use {
            it.assertSucceeds()
        }

    object Refused {
        @JvmStatic
        fun main(arguments: Array<String>) {
            for (listener in arguments.drop(1)) {
                SqliteDatabase().use { database ->
                    assertThatThrownBy { database.start(Class.forName(listener).getConstructor().newInstance()).close() }
                        .hasStackTraceContaining(":" + arguments[0])
                }
            }
        }
    }
}
