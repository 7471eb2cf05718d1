<tool id="betaalign_align" name="BetaAlign" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>align nucleotide or protein sequences</description>
    <macros>
        <import>galaxy/macros.xml</import>
    </macros>
    <expand macro="program" operation="operation_0492"/> <!-- Multiple sequence alignment -->
    <command detect_errors="exit_code"><![CDATA[
@DEFINE_LABEL@
#set $family = 'input/' + $label($sequences.element_identifier)
mkdir input &&
ln -s '$sequences' '$family' &&
#if $tree
    ln -s '$tree' tree &&
#end if
@PREPARE_MODEL@
betaalign align '$family'
    @RESULT_OPTIONS@
    @ENGINE_OPTIONS@
    @DIRECTION_OPTIONS@
    @SCORES_OPTION@
    $rotate
    #if $tree
        --tree tree
    #end if
    #if str($advanced.segment_size)
        --segment-size $advanced.segment_size
    #end if
    #if $advanced.ensemble
        --ensemble ensemble.efa
    #end if
    #if str($advanced.samples)
        --samples $advanced.samples
    #end if
    --seed $advanced.seed
    ]]></command>
    <inputs>
        <param name="sequences" type="data" format="@SEQUENCE_FORMATS@" label="Sequences" help="One family. Choose a collection to align each of its datasets."/>
        <expand macro="alphabet"/>
        <expand macro="unit"/>
        <expand macro="direction"/>
        <param argument="--rotate" type="boolean" truevalue="--rotate" falsevalue="" checked="false" label="Give circular genomes a common start" help="DNA or RNA that starts elsewhere on the circle is moved round to start where most of the others do."/>
        <expand macro="model"/>
        <param argument="--tree" type="data" format="newick,nhx,txt" optional="true" label="Guide tree" help="In Newick, with one leaf for each sequence. Leave it empty to let BetaAlign build one."/>
        <expand macro="result"/>
        <expand macro="scores"/>
        <section name="advanced" title="Advanced options" expanded="false">
            <expand macro="samples"/>
            <param argument="--ensemble" type="boolean" checked="false" label="Write the sampled alignments" help="In EFA format: blocks of aligned FASTA, each under a line that names it."/>
            <param argument="--segment-size" type="integer" optional="true" min="40" max="2000" label="Segment size" help="Long sequences are cut at a confident column about every so many letters. Leave it empty to let BetaAlign choose."/>
            <expand macro="seed" help="The same sequences, options and seed give the same alignment."/>
        </section>
    </inputs>
    <outputs>
        <expand macro="result_outputs"/>
        <expand macro="scores_output"/>
        <expand macro="direction_output"/>
        <data name="sampled_alignments" format="txt" from_work_dir="ensemble.efa" label="${tool.name} on ${on_string}: sampled alignments">
            <filter>advanced['ensemble']</filter>
        </data>
    </outputs>
    <tests>
        <!-- Each test file has one gap, which fits in only one place. -->
        <test expect_num_outputs="3">
            <param name="sequences" value="galaxy/dna.fasta.gz" ftype="fasta.gz"/>
            <param name="format" value="stockholm"/>
            <param name="confidence" value="true"/>
            <param name="residue_confidence" value="true"/>
            <param name="mask_residues" value="0"/>
            <output name="alignment" ftype="stockholm">
                <assert_contents>
                    <has_line line="# STOCKHOLM 1.0"/>
                    <has_line_matching expression="shortened +ATGCATTCAGTCATACT----ATCTTACAGTCAATGC"/>
                </assert_contents>
            </output>
            <output name="column_confidence" ftype="tabular">
                <assert_contents>
                    <has_line line="column&#9;confidence&#9;pairs&#9;occupancy"/>
                    <has_line_matching expression="\d+(\t[01]\.\d+){3}" n="37"/>
                </assert_contents>
            </output>
            <output name="residue_table" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="shortened\t.*" n="33"/>
                </assert_contents>
            </output>
            <assert_command>
                <has_text text="--mask-residues 0.0"/>
            </assert_command>
        </test>
        <test expect_num_outputs="2">
            <param name="sequences" value="galaxy/protein.fasta" ftype="fasta"/>
            <conditional name="model">
                <param name="source" value="history"/>
                <param name="files" value="galaxy/protein.safetensors" ftype="safetensors"/>
            </conditional>
            <param name="format" value="clustal"/>
            <section name="advanced">
                <param name="samples" value="3"/>
                <param name="ensemble" value="true"/>
                <param name="seed" value="7"/>
            </section>
            <output name="alignment" ftype="clustal">
                <assert_contents>
                    <has_line_matching expression="CLUSTAL .*"/>
                    <has_line_matching expression="shortened +MSTNPKAQRDEVL---YFGIKAGDLERMSNTQ"/>
                </assert_contents>
            </output>
            <output name="sampled_alignments" ftype="txt">
                <assert_contents>
                    <has_line_matching expression="&lt;sample\.\d" n="3"/>
                    <has_line line="&gt;shortened" n="3"/>
                </assert_contents>
            </output>
            <assert_command>
                <has_text text="--model 'model_1.safetensors'"/>
                <has_text text="--seed 7"/>
            </assert_command>
        </test>
        <test expect_num_outputs="1">
            <param name="sequences" value="galaxy/protein.fasta" ftype="fasta"/>
            <param name="tree" value="galaxy/protein.nwk" ftype="newick"/>
            <section name="advanced">
                <param name="segment_size" value="40"/>
            </section>
            <output name="alignment" ftype="fasta">
                <assert_contents>
                    <has_n_lines n="6"/>
                    <has_line line="&gt;whole it's &quot;quoted&quot; &amp; $HOME"/>
                    <has_line line="MSTNPKAQRDEVLWHCYFGIKAGDLERMSNTQ"/>
                    <has_line line="MSTNPRAQRDEILWHCYFGIKAGDLERMSNTQ"/>
                    <has_line line="MSTNPKAQRDEVL---YFGIKAGDLERMSNTQ"/>
                </assert_contents>
            </output>
            <assert_command>
                <has_text text="--segment-size 40"/>
                <has_text text="--tree"/>
            </assert_command>
        </test>
        <!-- One circle starts halfway round. -->
        <test expect_num_outputs="2">
            <param name="sequences" value="galaxy/circles.fasta" ftype="fasta"/>
            <param name="rotate" value="true"/>
            <param name="format" value="nexus"/>
            <param name="scores" value="true"/>
            <output name="alignment" ftype="nex">
                <assert_contents>
                    <has_line line="dimensions ntax=3 nchar=120;"/>
                </assert_contents>
            </output>
            <output name="sequence_scores" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="name\t.*related.*"/>
                    <has_line_matching expression="\w+\t120\t.*yes.*" n="3"/>
                </assert_contents>
            </output>
        </test>
        <!-- One gene is reversed, all have TGA inside, and a gap could be at any of four like codons. -->
        <test expect_num_outputs="4">
            <param name="sequences" value="galaxy/genes.fasta" ftype="fasta"/>
            <conditional name="unit">
                <param name="kind" value="codons"/>
                <param name="genetic_code" value="2"/>
            </conditional>
            <param name="adjust_direction" value="true"/>
            <conditional name="model">
                <param name="source" value="esm"/>
                <param name="esm_dir" value="esm2"/>
            </conditional>
            <param name="min_confidence" value="0.9"/>
            <param name="report" value="true"/>
            <output name="alignment" ftype="fasta">
                <assert_contents>
                    <has_line_matching expression="ATGGCT([ACGT]{3}){28,33}TAA" n="4"/>
                </assert_contents>
            </output>
            <output name="column_map" ftype="tabular">
                <assert_contents>
                    <has_line line="column&#9;original"/>
                    <has_line_matching expression="(9\d|10\d)\t111"/>
                </assert_contents>
            </output>
            <output name="reversed_sequences" ftype="txt">
                <assert_contents>
                    <has_n_lines n="1"/>
                    <has_line line="turned"/>
                </assert_contents>
            </output>
            <output name="html_report" ftype="html">
                <assert_contents>
                    <has_line line="Least certain regions:"/>
                    <has_line_matching expression=" +Model +protein-esm"/>
                    <has_text text="genes_fasta&lt;/h1&gt;"/>
                </assert_contents>
            </output>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <param name="sequences" value="galaxy/protein.fasta" ftype="fasta"/>
            <param name="alphabet" value="nucleotide"/>
            <assert_stderr>
                <has_text_matching expression="betaalign: error: input/.*protein_fasta: .*whole.*nucleotide"/>
            </assert_stderr>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <param name="sequences" value="galaxy/protein.fasta" ftype="fasta"/>
            <param name="tree" value="galaxy/tree.nwk" ftype="newick"/>
            <assert_stderr>
                <has_text text="leaves without a sequence: 'ant', 'bee', 'moth'"/>
            </assert_stderr>
        </test>
    </tests>
    <help format="markdown"><![CDATA[
## What it does

BetaAlign aligns DNA, RNA or protein sequences with a neural network that learned from simulated evolution. It samples
many alignments of the family, and returns the one whose columns the samples agree on most.

## Input

One family, as FASTA (also compressed), GenBank, EMBL, Clustal, Stockholm, A2M, PHYLIP or NEXUS. Gaps in the input are
removed first. A family that is too large is refused, with the limit named. To align many families, choose a collection.

Full-length sequences are aligned along a guide tree, and fragments are then placed on them. You can give that tree;
its leaves must have the names of the sequences.

@CODON_HELP@

## Models

The shipped models need no set-up. To fit a model to your own clade, use **BetaAlign train**.

**protein-esm** reads proteins, or codons, with the language model ESM-2. It is more accurate on remote families, and
slower. Jobs never download, so it works only if the server's administrator has installed the weights.

@RESULT_HELP@
- **Scores**, if asked for. For each sequence, its log odds of homology to the others, and whether that makes it related.
- **Turned sequences**, if asked for. The header of each that was reverse-complemented, one a line.
- **Sampled alignments**, if asked for, in the EFA format of MUSCLE5.
    ]]></help>
    <expand macro="citations"/>
</tool>
