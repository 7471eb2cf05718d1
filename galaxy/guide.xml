<tool id="betaalign_guide" name="BetaAlign guide" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>add sequences to a reference, by a model that is fitted to it</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="program" operation="operation_0300"/> <!-- Sequence profile alignment -->
    <command detect_errors="exit_code"><![CDATA[
@DEFINE_LABEL@
#set $family = 'input/' + $label($sequences.element_identifier)
mkdir input &&
ln -s '$sequences' '$family' &&
ln -s '$guide.file' '$guide.source' &&
betaalign guide '$family'
    @RESULT_OPTIONS@
    @ADDING_OPTIONS@
    #if $guide.source == 'reference'
        --reference reference
        #if $guide.save_model
            --save-model model.safetensors
        #end if
    #else
        --model model
    #end if
    #if $advanced.alphabet != 'auto'
        --alphabet '$advanced.alphabet'
    #end if
    ]]></command>
    <inputs>
        <param name="sequences" type="data" format="@SEQUENCE_FORMATS@" label="Sequences to add"/>
        <conditional name="guide">
            <param name="source" type="select" label="Add them to">
                <option value="reference" selected="true">A reference alignment</option>
                <option value="model">The reference of a saved model</option>
            </param>
            <when value="reference">
                <param name="file" argument="--reference" type="data" format="@ALIGNMENT_FORMATS@" label="Reference alignment" help="Its columns stay as they are."/>
                <param argument="--save-model" type="boolean" checked="false" label="Save the fitted model" help="A later job can use it, and skip the fitting."/>
            </when>
            <when value="model">
                <param name="file" argument="--model" type="data" format="safetensors" label="Saved model" help="Made by this tool."/>
            </when>
        </conditional>
        <expand macro="adding"/>
        <expand macro="result"/>
        <section name="advanced" title="Advanced options" expanded="false">
            <expand macro="alphabet"/>
            <expand macro="draws"/>
            <expand macro="seed" help="The same inputs, options and seed give the same alignment."/>
        </section>
    </inputs>
    <outputs>
        <expand macro="result_outputs"/>
        <expand macro="adding_outputs"/>
        <data name="model" format="safetensors" from_work_dir="model.safetensors" label="${tool.name} on ${on_string}: model">
            <filter>guide['source'] == 'reference' and guide['save_model']</filter>
        </data>
    </outputs>
    <tests>
        <test expect_num_outputs="9">
            <param name="sequences" value="guide/new.fasta" ftype="fasta"/>
            <conditional name="guide">
                <param name="source" value="reference"/>
                <param name="file" value="guide/reference.fasta" ftype="fasta"/>
                <param name="save_model" value="true"/>
            </conditional>
            <param name="keep_length" value="true"/>
            <param name="insertions" value="true"/>
            <param name="confidence" value="true"/>
            <param name="residue_confidence" value="true"/>
            <param name="min_confidence" value="0"/>
            <param name="mask_residues" value="0"/>
            <param name="report" value="true"/>
            <section name="advanced">
                <param name="samples" value="2"/>
            </section>
            <output name="alignment" ftype="fasta">
                <assert_contents>
                    <has_n_lines n="32"/>
                    <has_line_matching expression="[A-Z-]{60,70}" n="16"/>
                </assert_contents>
            </output>
            <output name="scores" ftype="tabular">
                <assert_contents>
                    <has_text_matching expression="\tyes\b" n="8"/>
                </assert_contents>
            </output>
            <output name="inserted_residues" ftype="tabular">
                <assert_contents>
                    <has_line line="name&#9;after&#9;residues"/>
                </assert_contents>
            </output>
            <output name="html_report" ftype="html">
                <assert_contents>
                    <has_text text="new_fasta&lt;/h1&gt;"/>
                </assert_contents>
            </output>
            <output name="model" ftype="safetensors">
                <assert_contents>
                    <has_text text="guide model"/>
                </assert_contents>
            </output>
            <output name="sampled_alignments" ftype="txt">
                <assert_contents>
                    <has_text text="&lt;sample." n="2"/>
                </assert_contents>
            </output>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <param name="sequences" value="guide/new.fasta" ftype="fasta"/>
            <conditional name="guide">
                <param name="source" value="model"/>
                <param name="file" value="galaxy/protein.safetensors" ftype="safetensors"/>
            </conditional>
            <assert_stderr>
                <has_text text="model: cannot be read as a BetaAlign guide model: it holds something else"/>
            </assert_stderr>
        </test>
    </tests>
    <help format="markdown"><![CDATA[
## What it does

It fits a variational autoencoder and a warp to the reference alignment, and uses them to place each new sequence in
the reference's columns. Residues that fit no column get new columns. Fragments and longer sequences are welcome.
The reference's rows come first in the result. **BetaAlign add** does the same job without fitting.

@RESULT_HELP@
@ADDING_HELP@
- **Model**, on request. It holds the reference too.
    ]]></help>
    <expand macro="citations"/>
</tool>
