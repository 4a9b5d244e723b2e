<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN" "https://checkstyle.org/dtds/configuration_1_3.dtd">
<!-- Layout is the formatter's job. These rules cover what it cannot see. -->
<module name="Checker">
  <module name="TreeWalker">
    <module name="AvoidStarImport"/>
    <module name="ConstantName"/>
    <module name="CyclomaticComplexity">
      <property name="max" value="16"/>
      <property name="switchBlockAsSingleDecisionPoint" value="true"/>
    </module>
    <module name="EmptyCatchBlock"/>
    <module name="EmptyStatement"/>
    <module name="EqualsHashCode"/>
    <module name="FallThrough"/>
    <module name="IllegalIdentifierName">
      <property name="format"
          value="^(?!(Place|Standing|Steering|Drift|Shape|Secret|Marked|Output|DeposedException|Deed|Futile|Fit|Letter|Report|Progress|Catalog|Connector|ContextSender|Installer)$)"/>
      <property name="tokens" value="CLASS_DEF, INTERFACE_DEF, ENUM_DEF, RECORD_DEF"/>
      <message key="name.invalidPattern" value="''{0}'' says too little. Name the type by its job, and by its database if it has one."/>
    </module>
    <module name="IllegalIdentifierName">
      <property name="format" value="^(?!(?i:place|usual|trouble|news|patience)([A-Z_]|$))(?!.*(Usual|Trouble|News|Patience)([A-Z]|$))"/>
      <property name="tokens" value="VARIABLE_DEF, PARAMETER_DEF, RECORD_COMPONENT_DEF, LAMBDA"/>
      <message key="name.invalidPattern" value="Instead of ''{0}'', say position, default, problem, commit signal or timeout."/>
    </module>
    <module name="IllegalImport">
      <property name="illegalPkgs" value="sun, org.mockito"/>
      <property name="illegalClasses"
          value="org.junit.jupiter.api.Assumptions, org.junit.jupiter.api.Disabled, net.jqwik.api.Disabled"/>
    </module>
    <module name="LocalVariableName"/>
    <module name="MemberName"/>
    <module name="MethodLength">
      <property name="max" value="70"/>
    </module>
    <module name="MethodName"/>
    <module name="ModifierOrder"/>
    <module name="NeedBraces"/>
    <module name="OneTopLevelClass"/>
    <module name="ParameterName"/>
    <module name="RegexpSinglelineJava">
      <property name="format" value="System\.(out|err)\.|\.printStackTrace\("/>
      <property name="ignoreComments" value="true"/>
      <property name="message" value="Use a logger."/>
    </module>
    <module name="SimplifyBooleanExpression"/>
    <module name="SimplifyBooleanReturn"/>
    <module name="StringLiteralEquality"/>
    <module name="TodoComment">
      <property name="format" value="TODO|FIXME"/>
    </module>
    <module name="TypeName"/>
    <module name="UnusedImports"/>
    <module name="UnusedLocalVariable"/>
  </module>
</module>
