package compatibility;

import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.filter.JavadocLikePackageFilter;
import japicmp.model.AccessModifier;
import japicmp.model.JApiChangeStatus;
import japicmp.model.JApiClass;
import japicmp.model.JApiCompatibility;
import japicmp.model.JApiField;
import japicmp.model.JApiMethod;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javassist.CtClass;
import javassist.CtMethod;
import javassist.Modifier;
import javassist.bytecode.AnnotationDefaultAttribute;
import org.springframework.util.Assert;

/** Fails if code that was written or compiled for the released public packages could break. */
public final class ApiCheck {
    private final List<String> faults = new ArrayList<>();

    private ApiCheck() {}

    public static void main(String[] arguments) throws IOException {
        List<JApiClass> released = compare(new Build(Path.of(arguments[0])), new Build(Path.of(arguments[1]))).stream()
                .filter(type -> type.getOldClass().filter(ApiCheck::isVisible).isPresent())
                .toList();
        Assert.notEmpty(released, "The released jars have no public type");
        ApiCheck check = new ApiCheck();
        released.forEach(check::inspect);
        Verdict.exit(check.faults, "api: the " + released.size() + " released types are compatible");
    }

    private static List<JApiClass> compare(Build old, Build current) throws IOException {
        JarArchiveComparatorOptions options = new JarArchiveComparatorOptions();
        options.setAccessModifier(AccessModifier.PROTECTED);
        options.getFilters().getExcludes().add(new JavadocLikePackageFilter("dev.observer.internal", false));
        options.setClassPathMode(JarArchiveComparatorOptions.ClassPathMode.TWO_SEPARATE_CLASSPATHS);
        options.setOldClassPath(classPath(old));
        options.setNewClassPath(classPath(current));
        return new JarArchiveComparator(options).compare(archives(old), archives(current));
    }

    private static List<String> classPath(Build build) throws IOException {
        return Stream.concat(build.jars().stream().map(Path::toString), build.libraries().stream())
                .toList();
    }

    private static List<JApiCmpArchive> archives(Build build) {
        return build.jars().stream()
                .map(jar -> new JApiCmpArchive(jar.toFile(), "0.0.0"))
                .toList();
    }

    private static boolean isVisible(CtClass type) {
        return Modifier.isPublic(type.getModifiers()) || Modifier.isProtected(type.getModifiers());
    }

    private void inspect(JApiClass type) {
        String name = type.getFullyQualifiedName();
        boolean annotation = type.getOldClass().orElseThrow().isAnnotation();
        judge(name, type);
        judge(name + ", its superclass", type.getSuperclass());
        type.getInterfaces().forEach(it -> judge(name + ", its interface " + it.getFullyQualifiedName(), it));
        type.getGenericTemplates().forEach(it -> judge(name + ", its type parameter " + it.getName(), it));
        type.getConstructors().forEach(it -> judge(name + ", a constructor", it));
        for (JApiField field : type.getFields()) {
            judge(name + "." + field.getName(), field);
            if (field.getChangeStatus() == JApiChangeStatus.NEW
                    && Modifier.isEnum(field.getNewFieldOptional().orElseThrow().getModifiers())) {
                faults.add(name + "." + field.getName() + ": a new constant breaks users' switches");
            }
        }
        for (JApiMethod method : type.getMethods()) {
            String label = name + "." + method.getName() + "()";
            // japicmp takes every new attribute for an abstract method, even one with a default.
            if (!annotation || method.getChangeStatus() != JApiChangeStatus.NEW) {
                judge(label, method);
            }
            method.getParameters().forEach(it -> judge(label + ", a parameter", it));
            judge(label + ", its result", method.getReturnType());
            if (annotation && needsValue(method.getNewMethod()) && !needsValue(method.getOldMethod())) {
                faults.add(label + ": the attribute needs a default");
            }
        }
    }

    private static boolean needsValue(Optional<CtMethod> attribute) {
        return attribute
                .filter(it -> it.getMethodInfo().getAttribute(AnnotationDefaultAttribute.tag) == null)
                .isPresent();
    }

    private void judge(String label, JApiCompatibility element) {
        element.getCompatibilityChanges().stream()
                .filter(change -> !change.isBinaryCompatible() || !change.isSourceCompatible())
                .forEach(change -> faults.add(label + ": " + change.getType()));
    }
}
