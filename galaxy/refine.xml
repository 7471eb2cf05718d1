<tool id="betaalign_refine" name="BetaAlign refine" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>improve an alignment, or give it confidences</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="program" operation="operation_2089"/> <!-- Sequence alignment refinement -->
    <command detect_errors="exit_code"><![CDATA[
@DEFINE_LABEL@
#set $family = 'input/' + $label($given.element_identifier)
mkdir input &&
ln -s '$given' '$family' &&
@PREPARE_MODEL@
betaalign refine '$family'
    @RESULT_OPTIONS@
    @ENGINE_OPTIONS@
    @SCORES_OPTION@
    $keep_columns
    #if str($advanced.samples)
        --samples $advanced.samples
    #end if
    --seed $advanced.seed
    ]]></command>
    <inputs>
        <param name="given" type="data" format="@ALIGNMENT_FORMATS@" label="Alignment" help="From any aligner. Choose a collection to refine each of its datasets."/>
        <param argument="--keep-columns" type="boolean" truevalue="--keep-columns" falsevalue="" checked="false" label="Keep the columns" help="No residue moves. The alignment only gets its confidences, to write, report or mask by."/>
        <expand macro="alphabet"/>
        <expand macro="unit"/>
        <expand macro="model"/>
        <expand macro="result"/>
        <expand macro="scores"/>
        <section name="advanced" title="Advanced options" expanded="false">
            <expand macro="samples"/>
            <expand macro="seed" help="The same inputs, options and seed give the same alignment."/>
        </section>
    </inputs>
    <outputs>
        <expand macro="result_outputs"/>
        <expand macro="scores_output"/>
    </outputs>
    <tests>
        <!-- Its one gap is at the end, and belongs in the middle. -->
        <test expect_num_outputs="2">
            <param name="given" value="galaxy/misaligned.fasta" ftype="fasta"/>
            <param name="scores" value="true"/>
            <output name="alignment" ftype="fasta">
                <assert_contents>
                    <has_line line="MSTNPKAQRDEVL---YFGIKAGDLERMSNTQ"/>
                </assert_contents>
            </output>
            <output name="sequence_scores" ftype="tabular">
                <assert_contents>
                    <has_n_lines n="4"/>
                </assert_contents>
            </output>
        </test>
        <test expect_num_outputs="1">
            <param name="given" value="galaxy/misaligned.fasta" ftype="fasta"/>
            <param name="keep_columns" value="true"/>
            <param name="mask_residues" value="0.5"/>
            <output name="alignment" ftype="fasta">
                <assert_contents>
                    <has_line_matching expression="MSTNP[A-Z]+XXX[A-Z]*---"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help format="markdown"><![CDATA[
## What it does

It weighs an alignment against one of BetaAlign's own, and keeps the likelier wherever the two differ. Stockholm's
annotation stays where it still holds, and the job's standard error says what was dropped.

@RESULT_HELP@
- **Scores**, if asked for. For each sequence, its log odds of homology to the others, and whether that makes it related.
    ]]></help>
    <expand macro="citations"/>
</tool>
